"""Positions that a user describes in a text file, for games that leave no log."""
