"""Reads arguments, makes one call, prints."""
