"""Shared set-up for commands: the workspace, agent lookup by name, and workers."""
