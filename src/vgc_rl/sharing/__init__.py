"""Sharing an agent: its export, its model card and its upload."""
