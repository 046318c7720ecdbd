"""Stores battles, and turns them into examples for behaviour cloning."""
