"""`teams improve`."""

import itertools
import json
import random
import re
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import DATA, REG_MB

from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.teambuilding import improvement
from vgc_rl.teambuilding.changes import Kind, can_combine, changed, propose
from vgc_rl.teams.files import completed, load_teams
from vgc_rl.teams.packed import pack, unpack
from vgc_rl.teams.usage_files import load_usage

TEAM = DATA / "pastes" / "clean.txt"
IMPROVE = "teams improve --agent max_base_power --minutes 0.001 --set max_turns=20"


@pytest.fixture(scope="module")
def team(showdown):
    first, *others = unpack(load_teams(showdown, REG_MB, TEAM)[0].packed)
    return [first, others[0]._replace(item=""), *others[1:]]


@pytest.fixture(scope="module")
def changes(showdown, dex, team):
    return propose(showdown, load_usage(dex, None), team, list(Kind), locked=[0, 5])


def test_changes_that_can_be_combined_are_legal_together(showdown, dex, team, changes):
    assert {change.kind for change in changes} == set(Kind)
    assert {change.place for change in changes} == {1, 2, 3, 4}
    rng = random.Random(0)
    drawn = (rng.sample(changes, 4) for _ in range(400))
    combined = [pack(changed(team, some)) for some in drawn if can_combine(dex, team, some)]
    assert 20 < len(combined) < 200 and all(completed(showdown, load_usage(dex, None), combined))
    likeliest = max(changes, key=lambda change: change.prior)
    assert likeliest.describe(dex, team).endswith("in place of no item")


def test_the_race_finds_the_changes_that_win_and_the_matchup_that_they_move(
    dex, team, changes, teams
):
    """Coins stand in for the battles, so that the true gains are known."""
    rng, unfashionable = random.Random(0), sorted(changes, key=lambda change: change.prior)
    move, newcomer = (
        next(c for c in unfashionable[::-1] if (c.kind, c.place) == wanted and c.prior < 0)
        for wanted in ((Kind.MOVE, 2), (Kind.MEMBER, 4))
    )

    def outcome(members, foe):
        gain = 0.3 * (members[2].moves == move.after.moves) * ("Garchomp" in foe)
        gain += 0.12 * (members[4] == newcomer.after)
        gain -= 0.02 * sum(map(tuple.__ne__, members, team))
        match = SimpleNamespace(spec=SimpleNamespace(teams=("", foe)))
        return SimpleNamespace(winner=int(rng.random() > 0.4 + gain), match=match)

    def together(groups, each):
        for group in itertools.islice(groups, 150):
            foes = rng.choices(teams, k=3 * each)
            yield [[outcome(members, foe) for foe in foes] for members in map(unpack, group)]

    race = improvement._Race(dex, team, changes)
    trials = SimpleNamespace(config=Config(), job_battles=100, together=together)
    assert sum(race.run(trials, time.monotonic() + 1000)) == race.battles
    chosen = race.best(race.gains.means - race.gains.stds())
    assert {changes[number] for number in chosen[:2]} == {move, newcomer} and len(chosen) <= 4
    assert next(iter(race.finding(changes.index(move)).against)) == "Garchomp"


def test_fresh_opponents_share_no_roster_with_the_race(dex, context):
    field = context.teams.like_peoples(60)
    twins = [pack(unpack(team)[::-1]) for team in field]
    trials = SimpleNamespace(config=context.config, field=field + twins)
    raced, fresh = improvement._split(dex, trials)
    assert len(raced) + len(fresh) == 120 and 36 <= len(fresh) <= 44
    assert all((one in fresh) == (twin in fresh) for one, twin in zip(field, twins, strict=True))


def test_a_gain_that_is_not_confirmed_leaves_the_team_as_it_is(command, showdown):
    Path("out.txt").write_text("Notes that must not be lost.", "utf-8")
    text = command(f"{IMPROVE} --only item --out out.txt --field", TEAM, TEAM)
    assert "No clear improvement" in text and "in the hands of max_base_power" in text
    saved, given = (load_teams(showdown, REG_MB, path)[0] for path in (Path("out.txt"), TEAM))
    assert saved.packed == given.packed and [*Path().glob("old-*/out.txt")]
    with pytest.raises(UserError, match="The team has no Pikachu"):
        command(f"{IMPROVE} --lock Pikachu", TEAM)


def test_five_get_a_sixth(command):
    five = re.split(r"\n\n+", TEAM.read_text("utf-8").strip())[:5]
    Path("five.txt").write_text("\n\n".join(five), "utf-8")
    found = json.loads(command(f"{IMPROVE} five.txt --json --field", TEAM))
    [sixth] = found["changes"]
    assert sixth["kind"] == "member" and found["team"].count("Ability:") == 6
    assert len(found["runners_up"]) == 4 and found["confirmation"]["battles"] == 100
