"""What one side knows of a battle: its state, the tracker and the legal choices."""
