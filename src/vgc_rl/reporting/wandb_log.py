"""A run's curves in Weights & Biases."""

from collections.abc import Mapping

import wandb

from vgc_rl.config import Config
from vgc_rl.errors import UserError


class WandbLog:
    """Logs metrics to Weights & Biases. Reusing a `run_id` resumes that W&B run."""

    def __init__(self, config: Config, run_id: str) -> None:
        entity, _, project = (config.wandb_project or "").rpartition("/")
        try:
            self._run = wandb.init(
                entity=entity or None,
                project=project,
                id=run_id,
                name=f"{config.run_dir.name}-{run_id}",
                resume="allow",
                dir=config.run_dir,
                settings=wandb.Settings(console="off", quiet=True),
            )
        except wandb.Error as error:
            raise UserError(
                f"Weights & Biases did not start: {error} Run `wandb login`, set the environment "
                "variable WANDB_MODE=offline, or unset wandb_project."
            ) from error
        self._run.config.update(config.model_dump(mode="json"), allow_val_change=True)
        # Not W&B's own step, which refuses the iterations that are played again after a crash.
        self._run.define_metric("*", step_metric="episode")

    def record(self, iteration: int, metrics: Mapping[str, float]) -> None:
        self._run.log({"episode": iteration, **metrics})

    def close(self) -> None:
        self._run.finish()
        wandb.teardown()  # Else its service would run until this process ends.
