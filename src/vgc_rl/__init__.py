"""Train Pokémon VGC agents on Pokémon Showdown."""
