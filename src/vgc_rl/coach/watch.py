"""Finds or plays one battle, and writes its page."""

import secrets
from pathlib import Path
from typing import NamedTuple

from vgc_rl.coach.commentary import Commentator
from vgc_rl.config import Config
from vgc_rl.errors import DamagedFileError, RunError, UserError
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.evaluation.score import A, B
from vgc_rl.replays.shards import SUFFIX, read_header, read_replays
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.runtime.agent_names import find_player, is_neural
from vgc_rl.runtime.context import open_context

BATTLE_NUMBERS = 10**6


class Fixture(NamedTuple):
    a: str
    b: str
    mode: str
    team_a: Path | None
    team_b: Path | None


def watch_recorded(
    config: Config, shard: Path, number: int, judge: str | None, out: Path | None
) -> Path:
    """Writes the page of a shard's battle `number`, counted from 1, using the shard's format."""
    if not shard.is_file():
        raise UserError(f"There is no file {shard}. Recorded battles lie in replays/TEACHER/.")
    format_id, replays = read_header(shard).provenance.format, read_replays(shard)
    if number > len(replays):
        raise UserError(f"{shard} holds only {len(replays)} battles.")
    if not any(replays[number - 1].get("views") or ()):
        raise DamagedFileError(f"Battle {number} of {shard} holds no side's view.")
    if judge or format_id == config.base_format:
        judge = _judge(config, judge)
    path = out or _page(config, f"{shard.parent.name}-{shard.name.removesuffix(SUFFIX)}-{number}")
    with open_context(config.model_copy(update={"format": format_id})) as context:
        commentator = Commentator(context.config, context.dex, context.teams, judge)
        commentator.write_page(path, replays[number - 1])
    return path


def watch_fresh(
    config: Config, fixture: Fixture, number: int | None, judge: str | None, out: Path | None
) -> Path:
    """Plays a battle and writes its page. `number` seeds the teams and the battle's randomness."""
    judge = _judge(config, judge or (fixture.a if is_neural(fixture.a) else None))
    number = number or 1 + secrets.randbelow(BATTLE_NUMBERS)
    path, played = out or _page(config, f"battle-{number}"), list[Outcome]()
    with open_context(config.model_copy(update={"num_envs": 1})) as context:
        commentator = Commentator(config, context.dex, context.teams, judge)
        a, b = (find_player(config, context.dex, n, fixture.mode) for n in (fixture.a, fixture.b))
        pairing = Pairing.of(a, b, context.teams, fixture.team_a, fixture.team_b)
        purpose = "watch", number
        play_pairings(config, context.dispatcher, [pairing], 1, None, played.append, purpose)
        if not played or not played[0].replay:
            raise RunError("The battle failed.")
        commentator.write_page(path, played[0].replay, {A: fixture.a, B: fixture.b})
    return path


def _judge(config: Config, named: str | None) -> str | None:
    if named and not is_neural(named):
        raise UserError(f"{named} does not estimate win chances. Name a neural agent.")
    return named or ("latest" if config.checkpoint_path.exists() else None)


def _page(config: Config, label: str) -> Path:
    return config.run_dir / "watched" / f"{label}.html"
