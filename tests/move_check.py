"""How often people and agents use the moves that pay off late, on the same pairs of teams.

python tests/move_check.py REPLAYS AGENT...

Each agent plays itself once with the two open sheets of each of people's games.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import torch
from label_check import spectator_log

from vgc_rl.config import Config, to_id
from vgc_rl.replays.human.files import logs_in
from vgc_rl.replays.human.games import UnusableGameError, read_game
from vgc_rl.replays.human.reveals import revealed_teams
from vgc_rl.reporting.intervals import wilson_interval
from vgc_rl.rollout.arena import Arena, Match
from vgc_rl.runtime.agent_names import local_agent
from vgc_rl.runtime.context import open_context
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.files import legal_among

NAMED = {"trickroom": "Trick Room", "tailwind": "Tailwind"}
SET_UP = "Set-up"


def kind_of(move):
    is_set_up = move.category == "Status" and any(n > 0 for n in move.self_boosts.values())
    return NAMED.get(move.id) or (SET_UP if is_set_up else None)


def usable_games(dex, logs):
    for log in logs:
        try:
            game = read_game(dex, log)
        except UnusableGameError:
            continue
        if "|turn|1" in game.lines and all(team.sheet for team in revealed_teams(dex, game)):
            yield game


def report(name, dex, games):
    """A side could use a move if one of its Pokémon that came onto the field knew it."""
    could, did = Counter(), Counter()
    for game in games:
        moves = [line.split("|") for line in game.lines if line.startswith("|move|")]
        for role, team in zip(("p1", "p2"), revealed_teams(dex, game), strict=True):
            known = {move for n in team.entered for move in team.members[n].moveset.moves}
            used = known & {to_id(parts[3]) for parts in moves if parts[2].startswith(role)}
            could.update({kind_of(dex.moves[move]) for move in known})
            did.update({kind_of(dex.moves[move]) for move in used})
    for kind in (*NAMED.values(), SET_UP):
        low, high = wilson_interval(did[kind], could[kind])
        share = f"{did[kind] / could[kind]:.1%} ({low:.1%} to {high:.1%})"
        print(f"{name}: {kind} in {share} of {could[kind]:,} sides' games")


def main(context, replays, agents):
    dex, rng, games, specs = context.dex, random.Random(0), [], []
    for game in usable_games(dex, (log for log in logs_in([replays]) if isinstance(log, str))):
        sheets = [team.sheet for team in revealed_teams(dex, game)]
        if len(teams := legal_among(context.showdown, context.teams.usage, sheets, rng)) == 2:
            games.append(game)
            specs.append(BattleSpec(dex.format, tuple(teams), rng.getrandbits(53), True))
    report("People", dex, games)
    for name in agents:
        agent = local_agent(context.config, dex, context.showdown, name, greedy=True)
        arena = Arena(context.showdown, dex, {name: agent}, 64, context.config.max_turns)
        played = arena.play([Match(spec, (name, name)) for spec in specs])
        report(name, dex, usable_games(dex, (spectator_log(g) for g in played if g.ended)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    with open_context(Config()) as opened:
        main(opened, Path(sys.argv[1]), sys.argv[2:])
