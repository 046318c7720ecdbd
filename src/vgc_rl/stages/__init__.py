"""The steps of the pipeline; each reads top to bottom."""
