"""Reviews of games."""

import contextlib
import json
import random
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from label_check import own_log, play, spectator_log
from support import HOSTILE, REG_I, Duel, as_written, configure, mon

from vgc_rl.agents.roster import Link
from vgc_rl.cli import reviewing
from vgc_rl.coach.course import Course
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.given_teams import GivenTeam, GivenTeams
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.coach.review.luck import Luck, Trial
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.coach.review.turning_points import turning_points
from vgc_rl.errors import UserError
from vgc_rl.replays.human import decisions
from vgc_rl.teams.usage_files import load_usage
from vgc_rl.teams.usage_tally import members_of


def named(log, first, second):
    for role, name in ("p1", first), ("p2", second):
        log = log.replace(f"|{role}|{role}|", f"|{role}|{name}|")
        log = log.replace(f"|win|{role}", f"|win|{name}")
    return log


@pytest.fixture(scope="module")
def games(showdown, dex, teams):
    """One with open sheets, and one with closed."""
    return sorted(play(showdown, dex, teams, 2, "fuzzy_heuristic"), key=lambda game: game.number)


@pytest.fixture
def review(context, monkeypatch, capsys):
    configure(context, review_outcomes=1)
    monkeypatch.setattr(reviewing, "open_context", lambda _: contextlib.nullcontext(context))

    def run(path, **options):
        reviewing.review(Path(path), as_json=True, **options)
        return json.loads(capsys.readouterr().out)

    return run


def given(dex, packed):
    return GivenTeams(GivenTeam.of(members_of(dex, packed), "--my-team"))


def reviewed(context, log, outcomes=1):
    configure(context, review_outcomes=outcomes)
    judge = find_judge(context.config, context.dex, "pretrained")
    return ReviewJob(context.dex.format, judge, 0, "p1", GivenTeams(), log).run(
        context.showdown, Link()
    )


def test_a_folder_gives_a_page_for_each_game_and_names_stay_text(review, games, caplog):
    Path("mine").mkdir()
    for game, players in zip(games, [("Me", HOSTILE), ("Rival", "Me")], strict=True):
        log = named(spectator_log(game), *players) + f"\n|c|Rival|{HOSTILE}"
        Path("mine", f"{game.number}.log").write_text(log, encoding="utf-8")
    Path("mine", "cut.log").write_text(log[: log.index("|turn|2")], encoding="utf-8")
    found = review("mine")

    assert (found["games"], found["skipped"]) == (2, 1) and "cut short" in caplog.text
    assert found["wins"] == (games[0].winner == 0) + (games[1].winner == 1)
    for each, game in zip(found["reviews"], games, strict=True):
        turns = each["turns"]
        assert [turn["turn"] for turn in turns] == list(range(1, game.turn + 1))
        assert all(0 <= t["win_chance"] <= 1 and t["played"] and t["best"] for t in turns)
        assert not any(turn["problem"] for turn in turns)
        parts = [turns[0]["swing"][part] for part in ("choice", "read", "dice", "rest")]
        assert each["preview"]["options"] and any(turn["replacement"] for turn in turns)
        assert sum(parts) == pytest.approx(turns[1]["win_chance"] - turns[0]["win_chance"])
    for path in Path(found["page"]), Path(found["reviews"][0]["page"]):
        page, source = as_written(path), path.read_text(encoding="utf-8")
        assert (
            HOSTILE in page.text and page.scripts == [] and "The judge is pretrained" in page.text
        )
        assert not re.search(r'src=|href="\w+:', source)
    assert set(re.findall(r'href="#([\w-]+)', source)) <= set(re.findall(r'id="([\w-]+)', source))


def test_what_cannot_be_reviewed_says_why(review, games, dex, teams):
    log = named(spectator_log(games[0]), "Me", "Rival")
    cases = {
        "with no result. The file seems to be cut short": log[: len(log) // 2],
        f"add --set format={REG_I}": re.sub(r"\|tier\|.*", "|tier|[Gen 9] VGC 2025 Reg I", log),
        "holds no game: not a replay": "Dear diary",
    }
    for message, text in cases.items():
        Path("game.log").write_text(text, encoding="utf-8")
        with pytest.raises(UserError, match=message):
            review("game.log")
    with pytest.raises(UserError, match="'Me' and 'Rival' did"):
        OpenedReplay.of(log, load_usage(dex), "Nobody")
    other = next(team for team in teams if team not in games[0].match.spec.teams)
    with pytest.raises(UserError, match="not the team that was played"):
        OpenedReplay.of(log, load_usage(dex), "me", given(dex, other))


def test_my_team_finds_my_side_and_gives_its_true_stats(games, dex):
    game = games[1]
    opened = OpenedReplay.of(
        spectator_log(game), load_usage(dex), None, given(dex, game.match.spec.teams[1])
    )
    true = game.seats[1].steps[0].request["side"]["pokemon"]
    rebuilt = opened.decisions[1][0].state.request["side"]["pokemon"]
    assert opened.side == 1
    assert [(e["stats"], e["moves"]) for e in rebuilt] == [(e["stats"], e["moves"]) for e in true]


def scene(showdown, ours, theirs="move 1 1, move 1 1"):
    attackers = [
        mon(name, "closecombat,protect", evs=",32,,,,32") for name in ("Lucario", "Gallade")
    ]
    mine = [
        mon("Garchomp", "earthquake,healingwish", evs=",32,,,,32"),
        mon("Jolteon", "ember,protect", evs=",,,,,32"),
    ]
    duel = Duel(showdown, mine, attackers)
    duel.play(ours, theirs)
    return "\n".join([*own_log(duel, 0), "|win|p2"])


def test_a_choice_is_judged_by_what_could_be_known_and_the_read_by_the_rest(context, monkeypatch):
    # Our back two never come in, and would be drawn otherwise for each game.
    monkeypatch.setattr(decisions, "random", SimpleNamespace(Random=lambda _: random.Random(0)))
    hit, blocked = (
        reviewed(context, scene(context.showdown, "move 2, move 1 1", theirs), 200).turns[0]
        for theirs in ("move 1 1, move 1 1", "move 2, move 2")
    )
    assert hit.played == "Garchomp: Healing Wish; Jolteon: Ember on Lucario"
    assert "mistake" in hit.verdict and "Garchomp: Healing Wish" in hit.faults
    assert (hit.options, hit.swing.choice) == (blocked.options, blocked.swing.choice)
    [point] = turning_points(SimpleNamespace(turns=[hit]))
    assert point.turn == 1 and "Your choice cost you" in point.text and hit.best in point.text
    assert re.search(r"With your choice, Garchomp is knocked out in \d+ of 10 cases", hit.reason)
    assert blocked.swing.read > hit.swing.read


def test_an_illusion_that_was_broken_is_one_of_the_four(context):
    theirs = [mon("Zoroark", ability="illusion"), *map(mon, ("Slowbro", "Scizor", "Garchomp"))]
    duel = Duel(context.showdown, [mon("Snorlax", "tackle")], theirs)
    duel.play("move 1 1, move 1")
    duel.play("move 1 1, move 1", "move 1, switch 3")
    replay = OpenedReplay.of("\n".join([*own_log(duel, 0), "|win|p2"]), context.teams.usage, "p2")
    assert set(replay.seen(1)) == {"Zoroark", "Slowbro", "Scizor", "Garchomp"}
    assert len(replay.turn_to_play(2).state.mine.party) == 4


SCALD = """|move|p2a: Incineroar|Fake Out|p1a: Garchomp
|cant|p1a: Garchomp|flinch
|move|p2b: Milotic|Scald|p1b: Rotom
|-damage|p1b: Rotom|{}/100"""


def luck(dex, real, chance, *trials):
    """Each trial is the lines of a turn, and the chance after it."""
    courses = [
        Trial(Course.of(dex, lines.split("\n")), c) for lines, c in [(real, chance), *trials]
    ]
    return Luck(courses[0], courses[1:], "p1")


def test_the_dice_are_what_a_turns_events_were_worth(dex):
    quiet, crit = SCALD.format(60), SCALD.format(40) + "\n|-crit|p1b: Rotom"
    found = luck(dex, crit, 0.2, *[(quiet, 0.6)] * 3, (crit, 0.2))
    assert (found.dice, found.misfit) == pytest.approx((-0.3, 0))
    assert found.causes() == ["a critical hit on Rotom"]
    assert luck(dex, crit, 0.2, (quiet, 0.6)).causes() == ["a critical hit on Rotom"]
    spared = luck(dex, quiet, 0.6, *[(quiet, 0.6)] * 3, (crit, 0.2))
    assert spared.dice == pytest.approx(0.1) and spared.causes() == ["no critical hit on Rotom"]


def test_a_risk_is_not_put_on_the_pokemon_that_came_in_afterwards(dex):
    left = SCALD.format(60) + "\n|switch|p1b: Sylveon|Sylveon, L50|100/100"
    spared = luck(dex, left, 0.6, *[(left, 0.6)] * 3, ("|-crit|p1b: Rotom\n" + left, 0.2))
    assert spared.causes() == ["small risks"]


def test_a_speed_tie_is_named_even_if_its_loser_never_moved(dex):
    ours = "|move|p1b: Rotom|Thunderbolt|p2b: Milotic\n|-damage|p2b: Milotic|50/100\n"
    theirs = "|move|p2b: Milotic|Scald|p1b: Rotom\n|-damage|p1b: Rotom|0 fnt"
    lost = luck(dex, theirs, 0.2, (theirs, 0.2), (ours + theirs, 0.6))
    assert lost.causes() == ["a probable Speed tie"]


def test_damage_that_no_roll_gives_is_not_blamed_on_the_dice(dex):
    trials = (SCALD.format(62), 0.62), (SCALD.format(56), 0.58)
    rolled, misguessed = (luck(dex, SCALD.format(hp), hp / 100, *trials) for hp in (55, 30))
    assert rolled.dice == pytest.approx(-0.05) and rolled.causes() == ["damage rolls"]
    assert (misguessed.dice, misguessed.misfit) == pytest.approx((0, -0.3))


def test_only_what_chance_decides_is_a_misfortune(dex):
    lines = """|move|p2a: Incineroar|Fake Out|p1a: Garchomp
|cant|p1a: Garchomp|flinch
|move|p1b: Rotom|Hydro Pump|p2a: Incineroar|[miss]
|-miss|p1b: Rotom|p2a: Incineroar
|move|p2b: Sylveon|Play Rough|p1b: Rotom
|-unboost|p1b: Rotom|atk|1
|switch|p2a: Gyarados|Gyarados, L50|100/100
|-ability|p2a: Gyarados|Intimidate|boost
|-unboost|p1a: Garchomp|atk|1
|move|p1b: Rotom|Spore|p2a: Gyarados
|-status|p2a: Gyarados|slp|[from] move: Spore
|cant|p2a: Gyarados|slp""".split("\n")
    found = [(each.place, each.happened) for each in Course.of(dex, lines).misfortunes]
    assert found == [("p1b", "{} missed"), ("p1b", "{} lost Attack")]
