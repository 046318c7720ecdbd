"""Many runs at once: one config over several seeds, and searches over settings."""
