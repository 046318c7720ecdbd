"""Search: its solver, its rebuilt battles, that it cannot cheat, and its budget."""

import random

import numpy as np
import pytest
import torch
from rebuild_check import compare_rebuilt
from support import REG_I, REG_MB, Duel, configure, matches, mon

from vgc_rl.agents import search
from vgc_rl.agents.fuzzy import FuzzyHeuristic
from vgc_rl.agents.roster import NeuralSpec, SearchSpec, build_agent
from vgc_rl.agents.search import turn
from vgc_rl.agents.search.determinization import determinize
from vgc_rl.agents.search.solver import solve
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.showdown.dex import load_dex
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.usage import load_usage


@pytest.fixture
def searcher(showdown, dex):
    def build(outcomes=48, seconds=None):
        torch.manual_seed(0)
        network = build_network(dex, Architecture(16, 1))
        network.rescale(hidden=1, policy=0.01, value=1)
        spec = SearchSpec(NeuralSpec(Checkpoint.of(network).to_bytes(), True), outcomes, seconds)
        return build_agent(spec, dex, Stopwatch(), showdown=showdown)

    return build


def test_the_solver_finds_the_equilibrium_unless_held_to_the_policy():
    pennies, policy = np.array([[[2.0, -1], [-1, 1]]]), np.log([0.9, 0.1])
    assert solve(pennies, policy, policy[None], 0.02, 0.02)[0] == pytest.approx(
        [0.4, 0.6], abs=0.05
    )
    assert solve(pennies, policy, policy[None], 1e3, 0.02)[0] == pytest.approx([0.9, 0.1], abs=0.01)
    assert solve(pennies, policy, policy[None, ::-1], 0.02, 1e3)[0][1] > 0.99


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_rebuilt_battles_play_their_turn_as_the_true_ones_do(showdown, format):
    teams = [team.packed for team in load_teams(showdown, format, bundled_teams(format))]
    games = matches(teams, ("teacher", "teacher"), 12, format)
    counts, _ = compare_rebuilt(
        showdown, load_dex(showdown, format), {"teacher": FuzzyHeuristic()}, games
    )
    assert counts["same choices"] == counts["turns"] > 40
    assert counts["same turn"] > 0.85 * counts["turns"]


def attackers(evs=""):
    return [mon(name, "tackle,protect,surf", evs=evs) for name in ("Garchomp", "Milotic")]


@pytest.mark.parametrize("open_sheets", [True, False])
def test_hidden_facts_change_neither_its_payoffs_nor_its_choice(
    showdown, searcher, monkeypatch, open_sheets
):
    payoffs = []
    monkeypatch.setattr(search, "solve", lambda *args: payoffs.append(args[0]) or solve(*args))

    def choice(theirs, order):
        duel = Duel(showdown, attackers(), theirs, open_sheets=open_sheets, order=order)
        [action] = searcher().choose(duel.seats[:1])
        assert action.search.fallback == ""
        return action[:2]

    other = attackers("32,32,,,,2")
    if not open_sheets:
        other = [member.replace("tackle,protect,surf", "earthquake") for member in other]
    assert choice(attackers(), "1234") == choice(other, "1265")
    assert np.array_equal(*payoffs) and payoffs[0].std() > 0
    choice(attackers(), "1324")
    assert not np.array_equal(payoffs[0], payoffs[2])


def test_determinizations_vary_and_keep_what_has_been_seen(showdown):
    duel = Duel(showdown, attackers(), attackers())
    duel.play("move 2, move 2", "switch 3, move 2")
    usage = load_usage(duel.dex)
    parties = [determinize(duel.state, usage, random.Random(seed)).foe.party for seed in range(30)]
    assert {frozenset(each.index for each in party) for party in parties} == {
        frozenset({0, 1, 2, other}) for other in (3, 4, 5)
    }
    assert len({party[1].stats["hp"] for party in parties}) > 1 and duel.theirs[1].stats is None


def nearly_won(showdown):
    """The foe's last Pokémon is frail, and only one of our moves hits a Ghost."""
    ours = [mon("Tyranitar", "tackle,crunch"), mon("Snorlax")]
    theirs = [mon(name, "memento") for name in ("Pikachu", "Umbreon", "Vaporeon")]
    duel = Duel(showdown, ours, [*theirs, mon("Gastly")])
    duel.play("move 1 -2, move 1", "move 1 2, move 1 2")
    duel.play(None, "switch 3, switch 4")
    duel.play("move 1 -2, move 1", "move 1 2, move 1")
    return duel


def test_it_finds_the_move_that_wins_where_the_policy_has_no_idea(showdown, searcher, monkeypatch):
    monkeypatch.setattr(search, "OUR_ACTIONS", 16)
    seat = nearly_won(showdown).seats[0]
    [action] = searcher(outcomes=256).choose([seat])
    assert seat.choices.text(*action[:2]).startswith(("move 2 1,", "move 2 2,"))


def test_it_searches_a_replacement_but_not_a_switch_in_mid_turn(showdown, searcher):
    for move, is_searched in (("memento", True), ("uturn", False)):
        duel = Duel(showdown, [mon("Garchomp", move)], [])
        duel.play("move 1 1, move 1")
        [action] = searcher().choose(duel.seats[:1])
        assert duel.seats[0].choices.text(*action[:2]).startswith("switch")
        assert (action.search and action.search.fallback) == ("" if is_searched else None)


@pytest.mark.parametrize("trapper", [0, 1])
def test_it_searches_when_either_side_is_in_a_hidden_trap(showdown, searcher, trapper):
    teams = [[], []]
    teams[trapper] = [mon("Gengar", ability="shadowtag")]
    duel = Duel(showdown, *teams)
    assert duel.seats[1 - trapper].choices.slots[1][-1].text.startswith("switch")
    [action] = searcher().choose(duel.seats[:1])
    assert action.search.fallback == ""


@pytest.mark.parametrize("jailer", [0, 1])
def test_it_searches_when_imprison_hides_that_moves_are_lost(showdown, searcher, jailer):
    teams = [attackers(), attackers()]
    teams[jailer][0] = mon("Gengar", "imprison,protect,surf")
    duel = Duel(showdown, *teams)
    duel.play(*["move 1, move 2" if side == jailer else "move 2, move 2" for side in (0, 1)])
    [action] = searcher(outcomes=96).choose(duel.seats[:1])
    assert action.search.fallback == ""


def test_the_budget_holds_and_each_fall_back_says_why(showdown, searcher, monkeypatch):
    seat, played, play_turns = (
        Duel(showdown, attackers(), attackers()).seats[0],
        [],
        turn.play_turns,
    )
    monkeypatch.setattr(
        turn, "play_turns", lambda *args: played.append(len(args[2])) or play_turns(*args)
    )
    for outcomes in (4, 30, 50):
        searcher(outcomes).choose([seat])
        assert outcomes / 2 < played.pop() <= outcomes
    starved = [searcher(1).choose([seat])[0], searcher(None, 1e-9).choose([seat])[0]]
    assert not played and {action.search.fallback for action in starved} == {"the budget ran out"}
    monkeypatch.setattr(turn, "describe", lambda *_: {"format": "nonsense"})
    [failed] = searcher().choose([seat])
    assert (
        failed.search.fallback.startswith("DeterminizationError") and failed[:2] == starved[0][:2]
    )


def test_eval_counts_what_search_did(context):
    configure(context, search_outcomes=1, max_turns=3)
    pairing = Pairing(
        find_agent(context.config, context.dex, "search:latest", True),
        "random",
        context.teams.evaluation,
    )
    [score] = play_pairings(context.config, context.dispatcher, [pairing], 2)
    report = score.as_json()["search"]
    assert report["decisions"] == report["fallbacks"]["the budget ran out"] >= 6
    with pytest.raises(UserError, match="which random is not"):
        find_agent(context.config, context.dex, "search:random", True)
