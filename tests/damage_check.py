"""Checks the damage tables and `teams spread` against ordinary battles in stock Showdown.

python tests/damage_check.py FORMAT TEAMS [PAIRS] [SETS_OF_GOALS]
"""

import itertools
import json
import random
import subprocess
import sys
from pathlib import Path

from vgc_rl.showdown.dex import STATS, load_dex
from vgc_rl.showdown.install import find_node
from vgc_rl.showdown.process import Showdown
from vgc_rl.teambuilding.calculator import (
    EMPTY_FIELD,
    Attack,
    Calculator,
    Combatant,
    Field,
    has_own_stats,
)
from vgc_rl.teambuilding.goals import Aim, Goal
from vgc_rl.teambuilding.point_rules import PointRules
from vgc_rl.teambuilding.spread_search import SpreadSearch, cost
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.packed import unpack

NOBODY = Combatant(unpack("Snorlax|||noability|splash||||||50|")[0])
FIELDS = [EMPTY_FIELD] * 4 + [Field("sunnyday"), Field("raindance"), Field("sandstorm")]


def referee(calculator, attacks):
    questions = [
        {
            "format": calculator.dex.format,
            "sets": [attacker.member.packed(), defender.member.packed()],
            "stages": [attacker.stages, defender.stages],
            "tailwind": ["tailwind" in each.effects for each in (attacker, defender)],
            "move": move,
            **field._asdict(),
        }
        for attacker, move, defender, field in attacks
    ]
    script, package = Path(__file__).with_name("damage_referee.js"), calculator.dex.package.folder
    command, text = [find_node(), script, package], json.dumps(questions)
    return json.loads(subprocess.check_output(command, input=text, encoding="utf-8"))


def wrong_damage(calculator, mine, theirs):
    """The number of ranges in the pair's table, and those that differ."""
    mine, theirs = ([Combatant(member) for member in team] for team in (mine, theirs))
    meetings = [*itertools.product(mine, theirs), *itertools.product(theirs, mine)]
    hits = calculator.hardest_hits(meetings)
    answers = referee(calculator, [hit.attack for hit in hits])
    return len(hits), [
        (hit.names, hit.attack.move, hit.damage, hit.ko_chance, answer)
        for hit, answer in zip(hits, answers, strict=True)
        if [*hit.damage] != answer["damage"]
        or [hit.ko_chance == 1, hit.ko_chance > 0] != answer["faints"]
    ]


def wrong_speeds(calculator, members):
    """The same, for each Speed with and without Tailwind, and in each field that they set."""
    plain = calculator.profiles(map(Combatant, members))
    set_up = {each for profile in plain for each in (*profile.by_ability, *profile.by_moves)}
    cases = [(Combatant(m, effects=("tailwind",)), EMPTY_FIELD) for m in members]
    cases += itertools.product(map(Combatant, members), [EMPTY_FIELD, *map(Field.of, set_up)])
    answers = referee(calculator, [Attack(each, "splash", NOBODY, on) for each, on in cases])
    profiles = [calculator.profiles([each], on)[0] for each, on in cases]
    pairs = zip(profiles, answers, strict=True)
    return len(cases), [pair for pair in pairs if pair[0].speed != pair[1]["speeds"][0]]


def random_goals(calculator, rng, member, foes, count):
    """Each needs some points, and can be met by itself."""
    goals = []
    for _ in range(400):
        aim, foe = rng.choice([Aim.SURVIVE, Aim.KNOCK_OUT, Aim.OUTSPEED]), rng.choice(foes)
        moves = [*filter(calculator.is_calculable, (foe if aim is Aim.SURVIVE else member).moves)]
        if aim is not Aim.OUTSPEED and not moves:
            continue
        mine = Combatant(member, effects=("tailwind",) * (rng.random() < 0.3))
        move = "" if aim is Aim.OUTSPEED else rng.choice(moves)
        goal = Goal(aim, aim, mine, Combatant(foe), move, rng.choice(FIELDS))
        if goal.standing(calculator, member._replace(points=(0,) * 6)).is_met:
            continue
        if goal.standing(calculator, SpreadSearch(calculator, member, [goal]).utmost(0)).is_met:
            goals.append(goal)
        if len(goals) == count:
            break
    return goals


def meets_in_showdown(calculator, goals, member):
    def attack(goal):
        mine = Combatant(member, goal.mine.stages, goal.mine.effects)
        pair = (goal.foe, mine) if goal.aim is Aim.SURVIVE else (mine, goal.foe)
        return Attack(pair[0], goal.move or "splash", pair[1], goal.field)

    def holds(goal, answer):
        if goal.aim is Aim.OUTSPEED:
            return answer["speeds"][0] > answer["speeds"][1]
        return answer["faints"] == [goal.aim is Aim.KNOCK_OUT] * 2

    return all(map(holds, goals, referee(calculator, map(attack, goals))))


def is_confirmed(calculator, goals, spread):
    """Whether it meets them, and no longer does with any one point fewer."""
    step = PointRules.of(calculator.dex).step
    fewer = (
        spread.with_points(s, spread.points_in(s) - step) for s in STATS if spread.points_in(s)
    )
    return meets_in_showdown(calculator, goals, spread) and not any(
        meets_in_showdown(calculator, goals, each) for each in fewer
    )


def main(format_id, path, pairs=20, goal_sets=50):
    rng, totals = random.Random(0), {"Speeds": [0, 0], "ranges": [0, 0]}
    with Showdown() as showdown:
        calculator = Calculator(showdown, load_dex(showdown, format_id))
        teams = [unpack(team.packed) for team in load_teams(showdown, format_id, Path(path))]
        teams = [list(filter(has_own_stats, team)) for team in teams]
        for _ in range(int(pairs)):
            mine, theirs = rng.sample(teams, 2)
            found = wrong_speeds(calculator, mine + theirs), wrong_damage(calculator, mine, theirs)
            for total, (count, wrong) in zip(totals.values(), found, strict=True):
                total[:] = total[0] + count - len(wrong), total[1] + count
                print(*wrong, sep="\n", end="\n" * bool(wrong))
        for name, (right, count) in totals.items():
            print(f"{right} of {count} {name} are equal.")
        members, verdicts, conflicts = [*itertools.chain(*teams)], [], 0
        while len(verdicts) < int(goal_sets):
            member = rng.choice(members)
            goals = random_goals(calculator, rng, member, members, rng.randint(1, 4))
            best = SpreadSearch(calculator, member, goals).solutions()[:1]
            if not best or cost(best[0]) > PointRules.of(calculator.dex).total:
                conflicts += 1
            elif goals:
                verdicts.append(is_confirmed(calculator, goals, best[0]))
                if not verdicts[-1]:
                    print(best[0], *goals, sep="\n  ")
        print(f"{sum(verdicts)} of {len(verdicts)} spreads are confirmed; {conflicts} conflicted.")


if __name__ == "__main__":
    main(*sys.argv[1:])
