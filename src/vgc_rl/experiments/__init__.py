"""Multi-run experiments: one config over several seeds, and hyperparameter sweeps."""
