"""Playing on a Showdown server."""
