"""Checks the tracker, the legal choices, the estimates and the speed-ups against Showdown."""
