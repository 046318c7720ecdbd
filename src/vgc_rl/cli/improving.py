"""`vgc-rl teams improve`."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import (
    MINUTES,
    ConfigFile,
    Field,
    Json,
    Mode,
    ModeOption,
    Overrides,
    Simulator,
)
from vgc_rl.cli.spread_text import Row
from vgc_rl.cli.team_text import in_its_hands, listed, points, span
from vgc_rl.config import load_config, to_id
from vgc_rl.errors import UserError
from vgc_rl.runtime.agent_names import find_player, ready_agent
from vgc_rl.runtime.archive import write_keeping
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.teambuilding.changes import Kind, propose
from vgc_rl.teambuilding.improvement import Finding, Improvement, improve
from vgc_rl.teambuilding.move_use import RareMove
from vgc_rl.teambuilding.trials import Trials
from vgc_rl.teams.files import as_pastes, completed
from vgc_rl.teams.packed import PackedSet, pack, place_of
from vgc_rl.teams.written import TEAM_SIZE

FIELD_TEAMS = 400
MATCHUPS_NAMED = 3

app = typer.Typer()


@app.command("improve")
def improve_team(
    team: Annotated[
        Path, typer.Argument(help="The team's file: six Pokémon, or five that need a sixth.")
    ],
    field: Field = None,
    minutes: Annotated[float, MINUTES] = 10,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the team here, and do not print it.")
    ] = None,
    lock: Annotated[
        list[str] | None,
        typer.Option(metavar="POKEMON", help="Leave this member as it is; may be repeated."),
    ] = None,
    only: Annotated[
        list[Kind] | None, typer.Option(help="Make only this kind of change; may be repeated.")
    ] = None,
    agent: Simulator = None,
    mode: ModeOption = Mode.MIXED,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Try changes of moves, items, spreads and one member, and keep those that win more."""
    deadline, settings = time.monotonic() + 60 * minutes, load_config(config, overrides or ())
    agent = agent or ready_agent(settings)
    if out and out.is_dir():
        raise UserError(f"{out} is a folder. Give the path of a file.")
    with open_context(settings) as context:
        teams, dex = context.teams, context.dex
        members = teams.sets_in(team)
        if len(members) < TEAM_SIZE - 1:
            raise UserError(f"{team} has {len(members)} Pokémon. Give five or six.")
        locked = [place_of(dex, members, name) for name in lock or ()]
        kinds = only or (list(Kind) if len(members) == TEAM_SIZE else [Kind.MEMBER])
        if len(members) < TEAM_SIZE and Kind.MEMBER not in kinds:
            raise UserError(f"{team} needs a sixth Pokémon, so add --only member.")
        foes = teams.load(field) if field else teams.like_peoples(FIELD_TEAMS)
        spec = find_player(settings, dex, agent, mode)
        context.dispatcher.warm_up(settings, with_torch=not isinstance(spec, str))
        if not (changes := propose(context.showdown, teams.team_usage, members, kinds, locked)):
            raise UserError("The usage statistics suggest no change that --lock and --only allow.")
        trials = Trials(settings, context.dispatcher, spec, foes, "improvement")
        result = improve(dex, trials, members, changes, deadline)
        found = _as_json(context, members, result) | {"tried": len(changes)}
    if out:
        write_keeping(out.parent, {out.name: found["team"].encode()})
    print(json.dumps(found) if as_json else _text(found, agent, out))


def _as_json(context: RunContext, members: list[PackedSet], result: Improvement) -> Row:
    dex, gain, confirmation = context.dex, result.gain, result.confirmation

    def row(finding: Finding) -> Row:
        change, against = finding.change, finding.against.items()
        return {
            "kind": change.kind,
            "text": change.describe(dex, members),
            "gain": finding.gain,
            "against": [{"name": dex.species[to_id(n)].name, "gain": g} for n, g in against],
        }

    is_clear, is_longer = bool(gain and gain.low > 0), len(result.team) > len(members)
    return {
        "improved": is_clear,
        "team": _paste(context, result.team if is_clear or is_longer else members),
        "proposed": _paste(context, result.team),
        "adds_member": is_longer,
        "changes": [row(finding) for finding in result.findings],
        "runners_up": [row(finding) for finding in result.runners_up],
        "raced": result.raced,
        "fresh_opponents": result.fresh_foes,
        "confirmation": confirmation
        and gain
        and confirmation.score(0, 1).as_json()
        | {"ci95": (gain.low, gain.high), "differ": not gain.low <= 0 <= gain.high},
        "rare_moves": [m._asdict() for m in confirmation.move_use[1].rare()]
        if confirmation
        else [],
    }


def _paste(context: RunContext, team: list[PackedSet]) -> str:
    [legal] = completed(context.showdown, context.teams.team_usage, [pack(team)])
    assert legal, "Changes that can be combined make a legal team."
    return as_pastes(context.showdown, [legal])[0].rstrip() + "\n"


def _text(found: Row, agent: str, out: Path | None) -> str:
    is_new = found["improved"] or found["adds_member"]
    raced = f"{found['tried']} changes raced in {found['raced']:,} battles."
    parts = [f"{raced}{'' if is_new else ' No clear improvement.'}\n{_confirmation(found)}"]
    if found["changes"]:
        title = "The changes" if is_new else "The changes that were not confirmed"
        lines = [line for row in found["changes"] for line in _change(row, found["adds_member"])]
        gains = ", with their gains as the race estimated them" * (len(lines) > 1)
        parts.append("\n".join([f"{title}{gains}:", *lines]))
    if others := found["runners_up"]:
        best = next(row["gain"] for row in found["changes"] if row["kind"] is Kind.MEMBER)
        lines = [f"{points(row['gain'] - best):>6}  {row['text']}" for row in others]
        parts.append(
            "\n".join(["The next best sixth members, relative to the chosen one:", *lines])
        )
    if out:
        parts.append(f"Saved {'the new team' if is_new else 'your team, unchanged,'} as {out}.")
    elif is_new:
        parts.append(found["team"].rstrip())
    rare = [RareMove(**row) for row in found["rare_moves"]]
    return "\n\n".join([*parts, in_its_hands(agent, rare)])


def _confirmation(found: Row) -> str:
    if not (score := found["confirmation"]):
        return "None of them looked better than the team as it is."
    old = "your five" if found["adds_member"] else "yours"
    fresh = min(found["fresh_opponents"], score["battles"])
    foes = f"{fresh} opponents that had no part in the race" if fresh else "the same opponents"
    return (
        f"In {score['battles']:,} fresh battles each, against {foes}, the new team won "
        f"{score['win_rate_a']:.1%} and {old} {score['win_rate_b']:.1%}: "
        f"{points(score['difference'])} points, with a 95% interval of {span(score['ci95'])}."
    )


def _change(row: Row, adds_member: bool) -> list[str]:
    """Formats one change. An added sixth member shows no gain, since every raced team had six."""
    if adds_member and row["kind"] is Kind.MEMBER:
        return [f"   add  {row['text']}"]
    above = [each for each in row["against"] if each["gain"] > row["gain"]]
    below = [each for each in row["against"][::-1] if each["gain"] < row["gain"]]
    notes = [
        f"It does {word} against teams with "
        + listed([f"{each['name']} ({points(each['gain'])})" for each in part[:MATCHUPS_NAMED]])
        + "."
        for word, part in (("best", above), ("worst", below))
        if part
    ]
    notes = notes or ["No matchup moved clearly more than the others."]
    return [f"{points(row['gain']):>6}  {row['text']}", *(f"{'':8}{note}" for note in notes)]
