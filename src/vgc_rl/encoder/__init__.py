"""Encodes what one side knows as the arrays that a network reads."""
