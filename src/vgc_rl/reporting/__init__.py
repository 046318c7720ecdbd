"""Human-readable output: TensorBoard curves, the log, progress bars and HTML pages."""
