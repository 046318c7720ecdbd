"""The three stages (record, clone, PPO), with the run's state and its saving."""
