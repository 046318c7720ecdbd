"""Reads arguments, calls a stage, prints."""
