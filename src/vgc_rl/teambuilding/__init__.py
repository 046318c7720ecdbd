"""Tools for building a team: exact damage, spreads, and comparing and improving teams."""
