"""The public Python API. No call exits the interpreter or leaves a subprocess running."""
