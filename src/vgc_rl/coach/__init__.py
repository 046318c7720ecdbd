"""Tools for a player: advice on teams, duels, and battles with commentary."""
