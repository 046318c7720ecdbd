"""Players: the heuristics and the neural agent."""
