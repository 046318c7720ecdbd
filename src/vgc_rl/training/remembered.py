"""Works out the settings for resuming a stored run, and reports which have changed."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from vgc_rl.config import Config
from vgc_rl.config.file import Entries, Entry, GivenSettings, stored_entries
from vgc_rl.config.groups import PLUG_IN_NAME
from vgc_rl.config.resuming import ConfigFiles, Resumed, files_at_start, resume_settings
from vgc_rl.config.settings import LOCATION_KEYS, MACHINE_KEYS
from vgc_rl.errors import UserError
from vgc_rl.policy.architecture import CODE_KEYS
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting.run_record import is_recorded
from vgc_rl.runtime import workspace
from vgc_rl.runtime.checkpoints import load_latest
from vgc_rl.teams.usage import shipped_text

_PLUG_IN_KEYS = ("reward", "early_end", "team_sampler", "opponent", "extra_loss", *CODE_KEYS)
_TRUSTED_KEYS = ("showdown_path", "wandb_project", "hub_repo")

log = logging.getLogger(__name__)


class RunSettings(NamedTuple):
    config: Config
    files: ConfigFiles
    """To be stored with the run, so that its next start can tell what was edited."""


def settings_of_run(
    given: GivenSettings,
    name: str | None = None,
    fresh: bool = False,
    quiet: bool = False,
    specialist_defaults: Mapping[str, object] | None = None,
) -> RunSettings:
    """Returns the settings to start or resume the run with.

    `name` is a forked run's name. `specialist_defaults` apply only if the run is new.
    """
    as_new = workspace.named_run(given.config(), name) if name is not None else given.config()
    checkpoint = None if fresh else load_latest(as_new)
    if not (checkpoint and checkpoint.training):
        if specialist_defaults:
            values = ", ".join(f"{key}={value}" for key, value in specialist_defaults.items())
            log.info("A specialist has its own defaults: %s.", values)
        return RunSettings(as_new.model_copy(update=specialist_defaults), files_at_start(given, {}))
    stored, files = _stored_settings(checkpoint, given), checkpoint.training["config_files"] or {}
    is_own = _was_trained_here(checkpoint, stored, as_new)
    # A forked run's folders follow from its name, and a copied run must not use the original's.
    for key in LOCATION_KEYS if name or not is_own else ("checkpoint_path",):
        stored.pop(key, None)
    resumed = resume_settings(given, stored, files, set(MACHINE_KEYS))
    if not is_own:
        _require_nothing_to_trust(resumed.kept, checkpoint)
    if not quiet:
        _announce(resumed)
    config = workspace.named_run(resumed.config, name) if name else resumed.config
    return RunSettings(config, files_at_start(given, files))


def _stored_settings(checkpoint: Checkpoint, given: GivenSettings) -> Entries:
    stored = stored_entries(checkpoint.config, checkpoint.source)
    values = {key: entry.value for key, entry in (stored | given.flags).items()}
    is_before_version_4 = checkpoint.training and checkpoint.training["config_files"] is None
    is_default = not any(map(values.get, ("teams", "team_sampler")))
    is_unset = "realistic_teams" in stored and not stored["realistic_teams"].value
    has_usage = values.get("usage") or shipped_text(checkpoint.format)
    if is_before_version_4 and is_unset and is_default and has_usage:
        # Before version 4, unset meant 0.9, so the run has trained on the bundled teams.
        stored["realistic_teams"] = Entry("realistic_teams", "0.9", checkpoint.source)
    return stored


def _was_trained_here(checkpoint: Checkpoint, stored: Entries, config: Config) -> bool:
    path, run_dir = (stored.get(key) for key in ("checkpoint_path", "run_dir"))
    is_in_place = path and Path(path.value) == config.checkpoint_path
    return bool(is_in_place and run_dir and is_recorded(Path(run_dir.value), checkpoint.config))


def _require_nothing_to_trust(kept: dict[str, str], checkpoint: Checkpoint) -> None:
    """A checkpoint from elsewhere may not choose code to run, or a place to send results."""
    if risky := [
        f"{key}={value}"
        for key, value in kept.items()
        if (key in _TRUSTED_KEYS and value) or (key in _PLUG_IN_KEYS and PLUG_IN_NAME.match(value))
    ]:
        raise UserError(
            f"{checkpoint.source} was trained with {' and '.join(map(repr, risky))}, and its "
            "run_dir has no record that this was done here. Give each of those with --set if you "
            "trust it, or unset it with --set KEY=."
        )


def _announce(resumed: Resumed) -> None:
    for key, old, new, source in resumed.changes:
        log.info("%s changes from %s to %s (%s).", key, _shown(old), _shown(new), source)
    if not resumed.changes:
        log.info("No setting has changed since the run's last start.")
    if resumed.kept:
        kept = ", ".join(f"{key}={_shown(value)}" for key, value in resumed.kept.items())
        log.info("The run keeps its own %s. To change one, use --set.", kept)


def _shown(value: str) -> str:
    return (value if value.isprintable() else repr(value)) or "unset"
