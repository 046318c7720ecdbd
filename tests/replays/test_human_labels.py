"""The decisions that are rebuilt from a spectator's log, against the simulator's own."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from label_check import check, own_log, play, spectator_log
from support import DATA, REG_I, REG_MB, Duel, mon

from vgc_rl.agents.inference import predict
from vgc_rl.encoder import columns
from vgc_rl.encoder.observations import Encoder
from vgc_rl.policy.architecture import ENTITY, PLANNING, RELATIONAL, Architecture
from vgc_rl.policy.checkpoint import build_network
from vgc_rl.replays.human.decisions import players_decisions
from vgc_rl.replays.human.examples import examples_in
from vgc_rl.replays.human.games import read_game
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.usage_files import load_usage


@pytest.fixture(scope="module")
def battles(showdown, dex, teams):
    return list(play(showdown, dex, teams, 8, "fuzzy_heuristic"))


@pytest.mark.parametrize(("format_id", "prefix"), [(REG_MB, "regmb"), (REG_I, "regi")])
def test_no_label_contradicts_the_true_choice(showdown, format_id, prefix):
    paths = [bundled_teams(format_id), *sorted((DATA / "teams").glob(f"{prefix}-*"))]
    teams = [team.packed for path in paths for team in load_teams(showdown, format_id, path)]
    teams += generate_teams(showdown, format_id, 10, seed=0)
    counts, contradictions = check(showdown, load_dex(showdown, format_id), teams, 40)
    assert contradictions == []
    assert counts["full"] > 2 * counts["partial"] > 10 * counts["none"]
    assert counts["same choices"] > 0.97 * counts["open turns"] > 200


def first_turn(duel):
    """What p1's choices may have been, by slot."""
    log = "\n".join([*own_log(duel, 0), "|win|p1"])
    decisions = players_decisions(read_game(duel.dex, log), load_usage(duel.dex))[0]
    turn = next(decision for decision in decisions if decision.phase == "turn")
    return [{turn.choices.slots[slot][pair[slot]].text for pair in turn.fits} for slot in (0, 1)]


def test_a_flinch_hides_the_move_but_rules_out_protect_and_switching(showdown):
    ours = [mon("Garchomp", "earthquake,protect,swordsdance"), mon("Milotic", "scald,recover")]
    duel = Duel(showdown, ours, [mon("Incineroar", "fakeout")])
    duel.play("move 1, move 1 2", "move 1 1, move 1")
    assert first_turn(duel) == [{"move 1", "move 3"}, {"move 1 2"}]


def test_a_redirected_move_may_have_been_aimed_anywhere(showdown):
    duel = Duel(showdown, [mon("Milotic", "scald,recover")], [mon("Clefable", "followme")])
    duel.play("move 1 2, move 1", "move 1, move 1")
    assert first_turn(duel)[0] == {"move 1 1", "move 1 2", "move 1 -2"}


def test_a_move_that_encore_put_in_place_is_no_label(showdown):
    foe = mon("Whimsicott", "encore,splash", "prankster")
    duel = Duel(showdown, [mon("Garchomp", "swordsdance,earthquake")], [foe])
    duel.play("move 1, move 1", "move 2, move 1")
    duel.play("move 2, move 1", "move 1 1, move 1")
    log = "\n".join([*own_log(duel, 0), "|win|p1"])
    *_, last = players_decisions(read_game(duel.dex, log), load_usage(duel.dex))[0]
    assert {last.choices.slots[0][first].move for first, _ in last.fits} == {
        "swordsdance",
        "earthquake",
    }


def test_a_move_that_instruct_repeats_is_no_label(showdown):
    ours = [mon("Snorlax", "splash,curse"), mon("Alakazam", "instruct,splash")]
    duel = Duel(showdown, ours, [])
    duel.play("move 1, move 2")
    duel.play("move 2, move 1 -1")
    log = "\n".join([*own_log(duel, 0), "|win|p1"])
    *_, last = players_decisions(read_game(duel.dex, log), load_usage(duel.dex))[0]
    assert [last.choices.text(*pair) for pair in last.fits] == ["move 2, move 1 -1"]


def test_a_back_pokemon_that_never_came_in_may_be_any(showdown, dex):
    duel = Duel(showdown, [], [])
    duel.play("switch 3, move 1")
    game = read_game(dex, "\n".join([*own_log(duel, 0), "|win|p1"]))
    preview = next(players_decisions(game, load_usage(dex))[0])
    lineups = {preview.choices.text(*pair).removeprefix("team ") for pair in preview.fits}
    assert lineups == {"1234", "1243", "1235", "1253", "1236", "1263"}
    assert preview.label == "partial"


def observations(game, usage):
    encoder = Encoder(usage.dex, usage=usage)
    return [
        (each.state.turn, encoder.encode([(each.state, each.choices)]))
        for each in players_decisions(game, usage)[0]
    ]


def test_nothing_that_the_foe_shows_later_is_in_an_observation(dex, battles):
    usage, compared = load_usage(dex), 0
    for battle in (battle for battle in battles if not battle.match.spec.open_sheets):
        game = read_game(dex, spectator_log(battle))
        cut = game.lines.index("|turn|2") + 1
        # The foe's later moves become one that it does not have, and its items are another.
        later = [
            "|".join([*line.split("|")[:3], "Tackle" if "|move|" in line else "Oran Berry", ""])
            if line.startswith(("|move|p2", "|-enditem|p2"))
            else line
            for line in game.lines[cut:]
        ]
        other = replace(game, lines=game.lines[:cut] + later)
        pairs = zip(observations(game, usage), observations(other, usage), strict=False)
        for (turn, one), (_, another) in pairs:
            is_same = all(np.array_equal(one[name], another[name]) for name in one)
            assert is_same or turn >= 2
            compared += not is_same
    assert compared


def exchanged(lines, role):
    """The same battle, with one side's Pokémon in each other's places."""
    text = "\n".join(lines)
    for old, new in ((f"{role}a", "\0"), (f"{role}b", f"{role}a"), ("\0", f"{role}b")):
        text = text.replace(old, new)
    return text.split("\n")


@pytest.mark.parametrize("role", ["p1", "p2"])
@pytest.mark.parametrize(
    ("name", "is_symmetric"), [(PLANNING, True), (RELATIONAL, True), (ENTITY, False)]
)
def test_the_network_is_blind_to_the_order_of_the_slots(dex, battles, role, name, is_symmetric):
    torch.manual_seed(0)
    network, usage = build_network(dex, Architecture(16, 1, name)), load_usage(dex)
    if name == PLANNING:
        network.turn_head.outcome_out.reset_parameters()  # Or it would have no say.
    game = read_game(dex, spectator_log(next(b for b in battles if b.match.spec.open_sheets)))
    game = replace(game, lines=game.lines[: game.lines.index("|turn|2")])

    def outputs(lines):
        rows = examples_in([replace(game, lines=lines)], usage, network.architecture.encoder(dex))
        rows["options"][..., columns.OPTION.index("overkill")] = 0  # That of the later victim.
        log_probs, values, _ = predict(network, rows)
        likelihoods = (log_probs.exp().numpy() * rows["fits"].reshape(-1, 900)).sum(1)
        return np.stack([np.log(likelihoods), values])[:, rows["field"][:, 0] == 0]

    one, other = outputs(game.lines), outputs(exchanged(game.lines, role))
    assert np.allclose(one, other, atol=1e-4) == is_symmetric
