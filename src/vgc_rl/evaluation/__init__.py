"""Which agent is better: matches, cross-play and ratings."""
