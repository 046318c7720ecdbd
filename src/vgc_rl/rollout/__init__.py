"""Many battles at once between agents, and the worker processes that play them."""
