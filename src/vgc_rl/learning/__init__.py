"""Advantages, losses, cloning and the opponent pool. Knows nothing of Pokémon."""
