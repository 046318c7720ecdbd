"""What a command starts from: the workspace, agents by name, and workers."""
