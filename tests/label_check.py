"""Holds the decisions rebuilt from a spectator's log against the true requests and choices.

For a larger run than the tests make: python tests/label_check.py FORMAT BATTLES AGENT [TEAMS]
"""

import random
import sys
from collections import Counter
from pathlib import Path

from vgc_rl.agents.roster import build_agent
from vgc_rl.battle.choices import Kind, legal_choices
from vgc_rl.battle.tracker.line import read_details
from vgc_rl.replays.human.decisions import players_decisions
from vgc_rl.replays.human.games import read_game
from vgc_rl.rollout.arena import Arena, Match
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.usage_files import load_usage


def play(showdown, dex, teams, count, agent="random", seed=0):
    """Finished battles, every other one with open sheets."""
    rng = random.Random(seed)
    specs = (
        BattleSpec(dex.format, tuple(rng.choices(teams, k=2)), rng.getrandbits(40), n % 2 == 0)
        for n in range(count)
    )
    arena = Arena(showdown, dex, {agent: build_agent(agent, dex, Stopwatch())}, 64, 60)
    games = arena.play([Match(spec, (agent, agent)) for spec in specs])
    return (game for game in games if game.ended)


def own_log(game, side):
    lines = (line for step in game.seats[side].steps for line in step.lines)
    return [line for line in lines if not line.startswith(("|error|", "|-hint|"))]


def spectator_log(game):
    """What is said of each side is taken from the other side's lines."""
    first, second = own_log(game, 0), own_log(game, 1)
    pairs = zip(first, second, strict=True)
    return "\n".join(b if a != b and a.split("|")[2][:2] == "p1" else a for a, b in pairs)


def meaning(dex, request, option):
    party = request["side"]["pokemon"]
    members = tuple(read_details(dex, party[m]["details"])[0].number for m in option.members)
    return option.kind, option.move, option.target, option.gimmick, members


def meanings(dex, request):
    return [[meaning(dex, request, o) for o in slot] for slot in legal_choices(request).slots]


def compare(game, usage):
    """Counts, and a description of each label that the true choice contradicts."""
    dex, counts, contradictions = usage.dex, Counter(), []
    players = players_decisions(read_game(dex, spectator_log(game)), usage)
    counts["sides left out"] = 2 - len(players)
    for side, decisions in players.items():
        steps = [step for step in game.seats[side].steps if step.choice and not step.refused]
        for decision in decisions:
            request, turn = decision.state.request, decision.state.turn
            offered = meanings(dex, request)
            fitting = {(offered[0][first], offered[1][second]) for first, second in decision.fits}
            truths = [
                step
                for step in steps
                if (step.turn, step.request.get("forceSwitch"))
                == (turn, request.get("forceSwitch"))
            ]
            counts[decision.label] += 1
            if fitting and not any(_allows(dex, step, offered, fitting) for step in truths):
                true = [step.choice for step in truths]
                contradictions.append(f"seed {game.match.spec.seed} p{side + 1} turn {turn} {true}")
            if decision.phase == "turn" and game.match.spec.open_sheets and _is_frank(truths):
                counts["open turns"] += 1
                counts["same choices"] += _alike(offered, meanings(dex, truths[0].request))
    return counts, contradictions


def _allows(dex, step, offered, fitting):
    """A true option may not be on offer, such as a move that was never revealed. Then the label
    must not prefer one move to another that it could tell apart only by seeing it used."""
    options = meanings(dex, step.request)
    true = options[0][step.action.first], options[1][step.action.second]
    slots = [slot for slot in range(2) if true[slot] in offered[slot]]
    for slot in {0, 1} - set(slots):
        named = {pair[slot][1] for pair in fitting}
        others = {move for _, move, *_ in offered[slot]} - named - {""}
        priority = max((dex.moves[move].priority for move in named & dex.moves.keys()), default=9)
        if true[slot][1] not in named and any(dex.moves[m].priority <= priority for m in others):
            return False
    return any(all(pair[slot] == true[slot] for slot in slots) for pair in fitting)


def _is_frank(steps):
    """A request may keep quiet about a trap or Imprison, which a person can see."""
    actives = [active for step in steps for active in step.request["active"]]
    return actives and not any(a.get("maybeTrapped") or a.get("maybeDisabled") for a in actives)


def _alike(rebuilt, true):
    """Whoever stayed in the back is a guess, so switches are only counted."""
    return all(
        Counter(m if m[0] is not Kind.SWITCH else m[0] for m in one)
        == Counter(m if m[0] is not Kind.SWITCH else m[0] for m in other)
        for one, other in zip(rebuilt, true, strict=True)
    )


def check(showdown, dex, teams, count, agent="random", seed=0):
    usage, counts, contradictions = load_usage(dex), Counter(), []
    for game in play(showdown, dex, teams, count, agent, seed):
        more, found = compare(game, usage)
        counts.update(more, battles=1)
        contradictions += found
    return counts, contradictions


if __name__ == "__main__":
    format_id, battles, player, *path = sys.argv[1:]
    with Showdown() as process:
        if path:
            packed = [team.packed for team in load_teams(process, format_id, Path(path[0]))]
        else:
            packed = generate_teams(process, format_id, int(battles), seed=1)
        tally, wrong = check(process, load_dex(process, format_id), packed, int(battles), player)
    sys.stdout.write("\n".join([*wrong, f"{len(wrong)} contradictions; {dict(tally)}\n"]))
