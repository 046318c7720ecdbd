"""Reviews of real games: each turn's choice, read and dice, from one player's side."""
