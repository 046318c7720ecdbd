"""Stored battles, and the examples to clone that they give."""
