"""What an option would do: the only copy of the game's rules. Start at `effects.py`."""
