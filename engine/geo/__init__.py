"""Placing claims, and telling a hotspot from chance."""
