"""From what one side knows to the arrays that a network reads."""
