"""What the batch commands share: their file options, and talking to the terminal."""
