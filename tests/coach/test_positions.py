"""Positions that are described in a file."""

import json
from pathlib import Path

import pytest
from label_check import play, spectator_log

from vgc_rl.cli import duelling
from vgc_rl.coach.named_choices import named_pair
from vgc_rl.coach.opening import open_position
from vgc_rl.coach.positions.writing import position_text
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.errors import UserError
from vgc_rl.reporting.board_view import board_of
from vgc_rl.reporting.narration import describe_choice

POSITION = """Turn 4
Field: Rain 3, Trick Room 2

You: Tailwind 2
> Garchomp: 64%, burned, Attack -1, last used Protect, Earthquake, Dragon Claw
> Charizard: just in, Charizardite Y, Heat Wave, Weather Ball
Whimsicott: fainted
Kingambit: in the back
Sylveon: not seen
Farigiraf: not seen

Foe: Stealth Rock
> Sneasler: 1%, Focus Sash used, Close Combat, taunted 2
> Swampert: Mega, perish count 2
Pelipper: 80%
Incineroar: not seen
Archaludon: not seen
Sinistcha: not seen
"""


def decision(context, text, given=GivenTeams()):  # noqa: B008
    game, turn = open_position(context.teams, text, "p.txt", given)
    return game.turn_to_play(turn)


def test_a_position_is_what_its_file_says(context):
    state = decision(context, POSITION).state
    (garchomp, charizard), (sneasler, swampert) = state.mine.active, state.foe.active
    assert (state.turn, state.weather, state.turns_left["trickroom"]) == (4, "raindance", 2)
    assert (state.mine.conditions, state.foe.conditions) == ({"tailwind": 2}, {"stealthrock": 1})
    assert garchomp.hp == pytest.approx(0.64, abs=0.005) and garchomp.status == "brn"
    assert (garchomp.boosts, garchomp.protect_streak) == ({"atk": -1}, 1)
    assert garchomp.has_acted and not charizard.has_acted
    assert (sneasler.item, list(sneasler.pp), sneasler.lost_item) == ("", ["closecombat"], True)
    assert (swampert.species.id, swampert.perish_count) == ("swampertmega", 2)
    assert [mon.base.id for mon in state.mine.party[2:]] == ["whimsicott", "kingambit"]
    assert (state.mine.remaining(), state.foe.remaining()) == (3, 4)

    typed = POSITION.replace("Turn 4", "turn: 4  # game 2").replace("Rain 3", "rain (3 turns)")
    typed = typed.replace("Attack -1", "\N{MINUS SIGN}1 Atk").replace("64%", "128/200")
    typed = typed.replace("Swampert: Mega,", "Mega Swampert:").replace("\n", " \r\n")
    assert board_of(decision(context, typed).state, {}) == board_of(state, {})


def test_an_attack_on_a_fainted_ally_is_not_among_the_choices(command):
    text = POSITION.replace("> Charizard: just in", "Charizard: fainted")
    Path("p.txt").write_text(text.replace("in the back", "fainted"), "utf-8")
    rated = command("analyse p.txt --json --set review_outcomes=1")
    assert "Dragon Claw on Sneasler" in rated and "fainted ally" not in rated


def test_a_pokemon_that_is_charging_has_no_other_choice(context):
    text = POSITION.replace("just in", "last used Solar Beam, charging")
    assert [each.move for each in decision(context, text).choices.slots[1]] == ["solarbeam"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("burned", "burnd", "line 5: 'burnd' is not understood. Did you mean 'burned'"),
        ("Rain 3", "Rain", "line 2: The turns left of 'Rain'"),
        ("Trick Room 2", "Sun 2", "only one weather"),
        ("Dragon Claw", "Spore", "Garchomp can't learn Spore"),
        ("Pelipper: 80%", "Pelipper: Speed +1", "only on the field"),
        ("Pelipper: 80%", "> Pelipper", "2 in all"),
        ("Sylveon: not seen", "Sylveon", "Only 4 are brought"),
        ("Sylveon: not seen", "", "It has 5 Pokémon"),
        ("just in, Charizardite Y", "Mega", "several Mega Stones"),
        ("last used Protect", "last used Protect, charging", "which move it is charging"),
        ("Turn 4", "", "does not give the turn"),
    ],
)
def test_a_position_that_cannot_be_says_why(context, old, new, message):
    with pytest.raises(UserError, match=message):
        decision(context, POSITION.replace(old, new))


@pytest.mark.parametrize(
    ("stated", "message"),
    [("Protect", "Line 5 gives Garchomp Protect, which it lacks"), ("Life Orb", "another item")],
)
def test_a_position_that_contradicts_the_team_names_the_part(context, stated, message):
    moves = "- Earthquake\n- Dragon Claw\n- Rock Slide\n- Iron Head"
    Path("mine.txt").write_text(f"Garchomp @ Choice Scarf\nAbility: Rough Skin\n{moves}", "utf-8")
    given = GivenTeams.read(context.teams, Path("mine.txt"), None)
    with pytest.raises(UserError, match=message):
        decision(context, POSITION.replace("last used Protect", stated), given)


def test_each_turn_of_a_game_is_the_same_once_written_out(context, showdown, dex, teams):
    for game in play(showdown, dex, teams, 2, "fuzzy_heuristic"):
        replay = OpenedReplay.of(spectator_log(game), context.teams.usage, "p2")
        for own in (each for each in replay.decisions[1] if each.phase == "turn"):
            text = position_text(own.state, replay.shown(own.state.turn).foe, *replay.teams[::-1])
            game, turn = open_position(context.teams, text, "p.txt", GivenTeams())
            state = game.turn_to_play(turn).state
            assert position_text(state, game.shown(turn).foe, *game.teams) == text


def test_a_choice_is_found_by_enough_of_its_words(context):
    _, state, choices, _ = decision(context, POSITION)
    meanings = {
        "protect, heat wave": "Garchomp: Protect; Charizard: Heat Wave",
        "Heat Wave (Mega); Earthquake": "Garchomp: Earthquake; Charizard: Heat Wave (Mega)",
        "garchomp switch and weather ball on Swampert-Mega": "Garchomp: switch to Kingambit; "
        "Charizard: Weather Ball on Swampert-Mega",
    }
    for text, meaning in meanings.items():
        assert describe_choice(state, choices, *named_pair(state, choices, text)) == meaning
    with pytest.raises(UserError, match="several choices"):
        named_pair(state, choices, "Dragon Claw; Heat Wave")
    with pytest.raises(UserError, match="not a legal choice"):
        named_pair(state, choices, "Surf; Heat Wave")


def test_a_position_is_analysed_and_played_on_from(command, monkeypatch, capsys):
    Path("p.txt").write_text(POSITION, encoding="utf-16")
    line = "analyse p.txt --json --set review_outcomes=1 --choice"
    found = json.loads(command(line, "Dragon Claw on Charizard; Heat Wave"))
    [named] = (option for option in found["options"] if option["is_yours"])
    assert "on our Charizard" in named["choice"] and len(named["against"]) == 3

    answers = iter(["1", "1", "q", "q"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    duelling.duel("random", replay=Path("p.txt"))
    shown = capsys.readouterr().out
    assert "=== Turn 4, Rain Dance (3), Trick Room (2)" in shown and " used " in shown
