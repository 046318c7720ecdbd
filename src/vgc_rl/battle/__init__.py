"""What one side knows: the tracker, legal choices and damage estimates."""
