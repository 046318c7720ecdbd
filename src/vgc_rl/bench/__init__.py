"""`vgc-rl bench`: our speed, beside that of stock Showdown and poke-env."""
