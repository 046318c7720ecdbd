"""Upgrades files written by earlier releases to the current format.

Each function takes a file's plain contents, refuses a version that is too new, and returns the
contents in the current layout. Two upgrades need more than the file, so happen on resuming a run:
its learning rate in `training/run_state.py`, and its mix of teams in `training/remembered.py`.
"""

import re
from typing import Any, TypeAlias

from vgc_rl.errors import check_version

Stored: TypeAlias = dict[str, Any]

CHECKPOINT_VERSION, EXPORT_VERSION, SHARD_VERSION, FAILED_BATTLE_VERSION = 4, 3, 3, 1
FIRST_SHOWDOWN = "0.11.11"
"""Files that name no version of Showdown were made with this one."""

_RENAMED_WEIGHTS = {"turn_head.judge_": "turn_head.outcome_"}
"""Maps weight name prefixes from before checkpoint 4 and export 3 to the current ones."""


def upgrade_checkpoint(stored: Stored, source: object) -> Stored:
    stored = dict(stored)
    check_version(source, version := stored.pop("version"), CHECKPOINT_VERSION)
    if version < 4:
        stored = _upgrade_agent(stored) | {"teams": _team_file(stored)}
        if stored.get("training"):
            stored["training"] = _upgrade_training(stored["training"])
    return stored


def upgrade_export(stored: Stored, source: object) -> Stored:
    """`stored` is the export's `config.json`, with the weights added under `weights`."""
    stored = dict(stored)
    check_version(source, version := stored.pop("version"), EXPORT_VERSION)
    return _upgrade_agent(stored) | {"teams": ()} if version < 3 else stored


def upgrade_shard_header(stored: Stored, source: object) -> Stored:
    check_version(source, stored["version"], SHARD_VERSION)
    return stored | {"provenance": _with_showdown(stored["provenance"])}


def upgrade_failed_battle(stored: Stored, source: object) -> Stored:
    check_version(source, stored["version"], FAILED_BATTLE_VERSION)
    return _with_showdown(stored)


def _with_showdown(stored: Stored) -> Stored:
    return {"showdown": FIRST_SHOWDOWN} | stored


def _upgrade_agent(stored: Stored) -> Stored:
    upgraded = _with_showdown(stored) | {"weights": _renamed(stored["weights"])}
    upgraded["architecture"] = {"name": "entity"} | stored["architecture"]
    if sources := stored.get("origin", {}).get("sources"):
        upgraded["origin"] = stored["origin"] | {"sources": list(map(_with_showdown, sources))}
    return upgraded


def _upgrade_training(training: Stored) -> Stored:
    """Fills in missing keys. `None` marks a value to be read from the run's folder, or rebuilt."""
    league = training.get("league", {})
    return {
        "returns": {},
        "run_id": None,
        "schedule": None,
        "config_files": None,
        "finished_at": training["progress"]["episode"],
        **training,
        "adam": {moment: _renamed(each) for moment, each in training["adam"].items()},
        "league": {
            "results": [],
            "pretrained": None,
            "teams": "",
            "teams_in_words": "the validation teams",
            "start_weights": None,
            **league,
            "best_weights": _renamed(league.get("best_weights") or {}),
        },
    }


def _renamed(weights: Stored) -> Stored:
    for old, new in _RENAMED_WEIGHTS.items():
        weights = {name.replace(old, new): weight for name, weight in weights.items()}
    return weights


def _team_file(checkpoint: Stored) -> str | tuple[()]:
    """Returns a specialist's team file from its settings, the only record before version 4."""
    setting = re.search(r'^my_team="?(.+?)"?$', checkpoint.get("config", ""), re.MULTILINE)
    is_clone = "shards" in checkpoint.get("origin", {})
    return setting[1] if setting and not is_clone else ()
