"""What leaves the product: tables, files and settings."""
