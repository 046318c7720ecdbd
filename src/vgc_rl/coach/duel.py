"""One battle of a person against an agent, from the start or from a turn of a real game."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from vgc_rl.agents.search import is_in_mid_turn
from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.notebook import Notebook
from vgc_rl.agents.search.thinking import finish
from vgc_rl.agents.seat import Chooser, Seat
from vgc_rl.battle.choices import distinct
from vgc_rl.coach.analysis import Question
from vgc_rl.coach.judge import Judge
from vgc_rl.coach.judgement_text import judgement_text
from vgc_rl.coach.review.findings import Judgement
from vgc_rl.coach.review.judging import fill_in
from vgc_rl.coach.review.replay import OpenedReplay, with_hindsight
from vgc_rl.errors import RunError
from vgc_rl.files import write_atomically
from vgc_rl.reporting.narration import describe_choice
from vgc_rl.rollout.arena import Arena, Game, Match, Position
from vgc_rl.rollout.jobs import outcome_of
from vgc_rl.runtime.context import RunContext
from vgc_rl.showdown.protocol import is_battle_line
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.sampling import draw_battle

TURN_LIMIT = 1000
"""Showdown's own turn limit."""
HINTS = 3
YOU, AGENT = "You", "Agent"


def fresh_match(
    context: RunContext, agent: str, my_team: Path | None, their_team: Path | None
) -> Match:
    config, teams, rng = context.config, context.teams, secrets.SystemRandom()
    theirs = context.teams_to_play(agent, their_team)
    if their_team:
        theirs = [rng.choice(each) for each in teams.fillings(their_team, 1, rng).values()]
    return Match(
        draw_battle(config, rng, teams.load(my_team or config.teams), theirs), (YOU, AGENT)
    )


def resumed_match(replay: OpenedReplay, turn: int) -> Match:
    """Returns a match that starts at `turn` of the replay.

    Each side's sets are what the whole game revealed, completed from the usage statistics.
    """
    ours = replay.turn_to_play(turn)
    theirs = replace(replay, side=1 - replay.side).turn_to_play(turn)
    rng = secrets.SystemRandom()
    battle = describe(with_hindsight(ours.state, theirs.state), rng)
    spec = BattleSpec(replay.dex.format, ("", ""), rng.getrandbits(53), ours.state.foe.open_sheet)
    players = (AGENT, YOU) if replay.side else (YOU, AGENT)
    return Match(spec, players, position=Position(battle, replay.lines_until(turn)))


def duel(context: RunContext, match: Match, person: Chooser, opponent: Chooser) -> Game:
    arena = Arena(context.showdown, context.dex, {YOU: person, AGENT: opponent}, 1, TURN_LIMIT)
    [game] = arena.play([match])
    if game.error and match.position:  # A failure file cannot reproduce a resumed position.
        raise RunError(f"The battle failed:\n{game.error}")
    context.dispatcher.failures.review([outcome_of(game)])
    return game


def hint(context: RunContext, judge: Judge, seat: Seat) -> str:
    """Returns a hint for the current decision, using only what `seat` knows."""
    analyst = judge.analyst(context.dex, context.showdown)
    lookahead = analyst.lookahead
    state, choices = seat.state, seat.choices
    if "teamPreview" in state.request or is_in_mid_turn(seat):
        pairs = distinct(state, choices, list(finish(lookahead.policy(state, choices))))[:HINTS]
        lines = [f"      {describe_choice(state, choices, *pair)}" for pair in pairs]
        return "\n".join(["The policy's likeliest choices, without search:", *lines])
    judged, situation = Judgement(), Notebook.of(seat).situation(lookahead.usage)
    fill_in(judged, analyst.explain(Question(situation, choices), seat.rng))
    return judgement_text(judged)


def save_duel(folder: Path, match: Match, seat: Seat) -> Path:
    """Saves the duel as a replay log. A duel with no result is recorded as a forfeit."""
    names = dict(zip(("p1", "p2"), match.players, strict=True))
    lines = [f"|player|{role}|{name}||" for role, name in names.items()]
    lines += [f"|tier|{seat.dex.format}"] * bool(match.position)
    for line in filter(is_battle_line, (line for step in seat.steps for line in step.lines)):
        if not line.startswith("|player|"):
            lines.append(f"|win|{names[line[5:]]}" if line.startswith("|win|") else line)
    if not lines[-1].startswith(("|win|", "|tie")):
        lines += [f"|-message|{YOU} forfeited.", f"|win|{AGENT}"]
    path = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-duel-{secrets.token_hex(2)}.log"
    write_atomically(path, "\n".join([*lines, ""]).encode())
    return path
