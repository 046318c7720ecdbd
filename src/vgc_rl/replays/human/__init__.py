"""People's games: from a spectator's log to each player's decisions."""
