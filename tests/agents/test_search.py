"""Search: its solver, its rebuilt battles, that it cannot cheat, and its budget."""

import copy
import random

import numpy as np
import pytest
import torch
from rebuild_check import compare_rebuilt, true_determinization
from support import REG_I, REG_MB, Duel, configure, matches, mon

from vgc_rl.agents.fuzzy import FuzzyHeuristic
from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.agents.roster import NeuralSpec, SearchSpec, build_agent
from vgc_rl.agents.search import race, scenarios
from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.notebook import Notebook
from vgc_rl.agents.search.playouts import Playouts
from vgc_rl.agents.search.solver import solve
from vgc_rl.agents.search.thinking import Question, finish, finish_together
from vgc_rl.coach.review.replay import with_hindsight
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.rollout.arena import Arena, Match
from vgc_rl.rollout.search_helpers import WorkerHelpers
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.lookahead import DeterminizationError, start_trials
from vgc_rl.showdown.simulator import BattleSpec, advance, prng_seed
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.usage_files import load_usage


@pytest.fixture
def searcher(showdown, dex):
    def build(outcomes=48, seconds=None, workers=None):
        torch.manual_seed(0)
        network = build_network(dex, Architecture(16, 1))
        network.rescale(hidden=1, policy=0.01, value=1)
        spec = SearchSpec(NeuralSpec(Checkpoint.of(network).to_bytes(), True), outcomes, seconds)
        helpers = workers and WorkerHelpers(workers, spec, dex.format)
        return build_agent(spec, dex, Stopwatch(), showdown=showdown, helpers=helpers)

    return build


def test_the_solver_finds_the_equilibrium_unless_held_to_the_policy():
    pennies, policy = np.array([[2.0, -1], [-1, 1]]), np.log([0.9, 0.1])
    assert solve(pennies, policy, policy, 0.02, 0.02)[0] == pytest.approx([0.4, 0.6], abs=0.05)
    assert solve(pennies, policy, policy, 1e3, 0.02)[0] == pytest.approx([0.9, 0.1], abs=0.01)
    assert solve(pennies, policy, policy[::-1], 0.02, 1e3)[0][1] > 0.99


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_rebuilt_battles_play_their_turn_as_the_true_ones_do(showdown, format):
    teams = [team.packed for team in load_teams(showdown, format, bundled_teams(format))]
    games = matches(teams, ("teacher", "teacher"), 12, format)
    counts, _ = compare_rebuilt(
        showdown, load_dex(showdown, format), {"teacher": FuzzyHeuristic()}, games
    )
    assert counts["same choices"] == counts["turns"] > 40
    assert counts["same turn"] >= 0.97 * counts["turns"]


def test_a_megas_stats_follow_a_nature_that_no_line_names(showdown):
    ours = [mon("Metagross", item="metagrossite", nature="Jolly", evs="2,32,,,,32")]
    duel = Duel(showdown, ours, [], open_sheets=False)
    battle = true_determinization(duel.seats)
    trial = {"id": -1, "determinization": 0, "choices": ["move 1 mega, move 1", "move 1, move 1"]}
    [update] = start_trials(showdown, [battle], [trial])
    advance(showdown, {}, {}, [-1])
    assert update["views"][0]["request"]["side"]["pokemon"][0]["stats"]["spe"] == 178


def next_turn(showdown, duel, seed=0):
    """As the first seat's search would play it, with everybody's first move."""
    beliefs = Notebook.of(duel.seats[0]).situation(load_usage(duel.dex)).beliefs
    rng = random.Random(seed)
    battle = describe(beliefs.draw(rng), rng)
    trial = {"id": -1, "determinization": 0, "choices": ["move 1, move 1"] * 2}
    [update] = start_trials(showdown, [battle], [trial])
    advance(showdown, {}, {}, [-1])
    return update["views"][0]["lines"]


@pytest.mark.parametrize(
    ("choice", "landing", "turns"),
    [("move 2", "[from] move: Wish", [2]), ("move 3 2", "|-end|p2b: Chansey|move: Future", [3])],
)
def test_a_delayed_move_lands_on_its_turn(showdown, choice, landing, turns):
    ours = [mon("Slowking", "splash,wish,futuresight")]
    duel = Duel(showdown, ours, [mon("Snorlax", "splash,tackle"), mon("Chansey")])
    duel.play(f"{choice}, move 1", "move 2 1, move 1")
    landed = []
    for turn in (2, 3, 4):
        landed += [turn for line in next_turn(showdown, duel) if landing in line]
        duel.play()
    assert landed == turns


@pytest.mark.parametrize(("aim", "victim"), [(1, "p2a"), (2, "p2b")])
def test_our_charging_move_keeps_its_target(showdown, aim, victim):
    duel = Duel(showdown, [mon("Venusaur", "solarbeam")], [mon("Snorlax"), mon("Chansey")])
    duel.play(f"move 1 {aim}, move 1")
    for seed in range(6):
        lines = next_turn(showdown, duel, seed)
        assert [line[9:12] for line in lines if line.startswith("|-damage|")] == [victim]


def test_leech_seed_feeds_its_sower(showdown):
    duel = Duel(showdown, [mon("Snorlax"), mon("Venusaur", "splash,leechseed", "noguard")], [])
    duel.play("move 1, move 2 1")
    for seed in range(6):
        [drain] = (line for line in next_turn(showdown, duel, seed) if "[from] Leech" in line)
        assert drain.endswith("[of] p1b: Venusaur")


def attackers(evs=""):
    return [mon(name, "tackle,protect,surf", evs=evs) for name in ("Garchomp", "Milotic")]


@pytest.mark.parametrize("open_sheets", [True, False])
def test_hidden_facts_change_neither_its_payoffs_nor_its_choice(
    showdown, searcher, monkeypatch, open_sheets
):
    payoffs, solved = [], []
    monkeypatch.setattr(race, "solve", lambda *args: solved.append(args[0]) or solve(*args))

    def choice(theirs, order):
        duel = Duel(showdown, attackers(), theirs, open_sheets=open_sheets, order=order)
        [action] = searcher().choose(duel.seats[:1])
        assert action.search.fallback == ""
        payoffs.append(np.concatenate([each.flatten() for each in solved]))
        solved.clear()
        return action[:2]

    other = attackers("32,32,,,,2")
    if not open_sheets:
        other = [member.replace("tackle,protect,surf", "earthquake") for member in other]
    assert choice(attackers(), "1234") == choice(other, "1265")
    assert np.array_equal(*payoffs) and payoffs[0].std() > 0
    choice(attackers(), "1324")
    assert not np.array_equal(payoffs[0], payoffs[2])


def test_a_worker_gives_the_same_payoffs_and_hands_back_its_faults(
    showdown, searcher, context, monkeypatch
):
    solved, shares, start = [], [], WorkerHelpers.start
    monkeypatch.setattr(race, "solve", lambda *args: solved.append(args[0]) or solve(*args))
    monkeypatch.setattr(WorkerHelpers, "start", lambda *args: shares.append(args) or start(*args))
    for workers in (None, context.dispatcher.workers):
        duel = Duel(showdown, attackers(), attackers(), open_sheets=False)
        duel.play("move 1 1, move 1 2", "move 1 1, move 1 2")
        [action] = searcher(96, workers=workers).choose(duel.seats[1:])
        assert not action.search.fallback
    assert solved[len(solved) // 2 - 1] == pytest.approx(solved[-1], abs=1e-5)
    helpers, share = shares[0]
    with pytest.raises(DeterminizationError):
        start(helpers, share._replace(worlds=[({"format": "?"}, r) for _, r in share.worlds]))()


def test_seats_that_are_searched_together_get_the_payoffs_that_each_gets_alone(
    showdown, searcher, monkeypatch
):
    solved = []
    monkeypatch.setattr(race, "solve", lambda *args: solved.append(args[0]) or solve(*args))

    def search(groups):
        seats = [*Duel(showdown, attackers(), attackers()).seats, nearly_won(showdown).seats[0]]
        agent = searcher(outcomes=24)
        actions = [action for group in groups for action in agent.choose(seats[group])]
        assert all(action.search.outcomes and not action.search.fallback for action in actions)
        payoffs = sorted(each.tobytes() for each in solved)
        solved.clear()
        return [action[:2] for action in actions], payoffs

    assert search([slice(3)]) == search([slice(1), slice(1, 2), slice(2, 3)])


def test_a_fault_in_a_shared_pass_reaches_only_the_search_that_caused_it(showdown, searcher):
    lookahead, state = searcher()._lookahead, Duel(showdown, [], []).state

    def value(species):
        observations = lookahead.encoder.encode_situations([state])
        observations["pokemon_ids"][0, 0, 0] = species
        try:
            return len((yield Question(lookahead.network, observations)).values)
        except IndexError:
            return "fault"

    assert finish_together([value(1), value(30_000), value(2)]) == [1, "fault", 1]


@pytest.mark.parametrize("format_id", [REG_MB, REG_I])
def test_a_copy_of_a_rebuilt_battle_plays_as_the_battle_does(showdown, format_id):
    """A copy takes over the objects of an earlier trial, of which nothing may be left."""
    dex = load_dex(showdown, format_id)
    teams = generate_teams(showdown, format_id, 5, seed=3)
    specs = [BattleSpec(format_id, (teams[n], teams[n + 1]), n, True) for n in range(4)]
    rng, battles = random.Random(0), []

    def keep(games):
        for game in games.values():
            if all("active" in (seat.steps[-1].request or ()) for seat in game.seats):
                whole = with_hindsight(*(seat.state for seat in game.seats))
                choices = [
                    each.choices.text(*rng.choice(each.choices.pairs())) for each in game.seats
                ]
                battles.append((copy.deepcopy(describe(whole, rng)), choices))

    arena = Arena(showdown, dex, {"any": RandomAgent()}, 4, 8, on_step=keep)
    list(arena.play([Match(spec, ("any", "any")) for spec in specs]))
    assert len(battles) > 12
    for number, (battle, choices) in enumerate(battles):
        advance(showdown, {-1: specs[0]}, {}, positions={-1: battle})
        [rebuilt] = advance(showdown, {}, {-1: choices})
        trial = {"id": -1, "determinization": 0, "dice": None, "choices": choices}
        assert start_trials(showdown, [battle], [trial] * 2, prng_seed(0)) == [rebuilt] * 2, number
    advance(showdown, {}, {}, [-1])


def test_our_choices_meet_the_same_dice_which_cover_each_chance_evenly(showdown, searcher):
    duel = Duel(showdown, [mon("Snorlax", "splash,tackle")], [mon("Chansey", "zapcannon")])
    lookahead = searcher()._lookahead
    situation = Notebook.of(duel.seats[0]).situation(lookahead.usage)
    [scenario] = finish(scenarios.Scenarios.of(lookahead, situation, 1, duel.seats[0].rng)).draw(1)

    def misses(ours):
        choices = [ours, "move 1 1, move 1"]
        trial = {"id": -1, "determinization": 0, "choices": choices}
        trials = [trial | {"dice": (7, number)} for number in range(32)]
        updates = start_trials(showdown, [scenario.battle], trials)
        advance(showdown, {}, {}, [-1])
        return [any("|-miss|" in line for line in each["views"][0]["lines"]) for each in updates]

    assert misses("move 1, move 1") == misses("move 2 1, move 1")
    assert np.reshape(misses("move 1, move 1"), (4, 8)).sum(1).tolist() == [4] * 4


def test_it_searches_team_preview_and_varies_its_four_in_a_series(showdown, searcher):
    def four(seed, game_before=None):
        seat = Duel(showdown, attackers(), attackers(), order=None).seats[0]
        seat.game_before = game_before
        seat.rng.seed(seed)
        [action] = searcher(outcomes=16).choose([seat])
        assert action.search.fallback == ""
        return seat.choices.text(*action[:2])

    first = four(0)
    earlier = Duel(showdown, attackers(), attackers(), order=None)
    earlier.play(first, "team 1234")
    assert all(set(four(seed, earlier.seats[0])) != set(first) for seed in range(3))


def nearly_won(showdown):
    """The foe's last Pokémon is frail, and only one of our moves hits a Ghost."""
    ours = [mon("Tyranitar", "tackle,crunch"), mon("Snorlax")]
    theirs = [mon(name, "memento") for name in ("Pikachu", "Umbreon", "Vaporeon")]
    duel = Duel(showdown, ours, [*theirs, mon("Gastly")])
    duel.play("move 1 -2, move 1", "move 1 2, move 1 2")
    duel.play(None, "switch 3, switch 4")
    duel.play("move 1 -2, move 1", "move 1 2, move 1")
    return duel


def test_it_finds_the_move_that_wins_where_the_policy_has_no_idea(showdown, searcher):
    seat = nearly_won(showdown).seats[0]
    [action] = searcher(outcomes=256).choose([seat])
    assert seat.choices.text(*action[:2]).startswith(("move 2 1,", "move 2 2,"))


def test_a_longer_playout_goes_on_by_the_policy_to_the_end(showdown, searcher):
    duel, lookahead = nearly_won(showdown), searcher()._lookahead
    situation = Notebook.of(duel.seats[0]).situation(lookahead.usage)
    met = finish(scenarios.Scenarios.of(lookahead, situation, 1, duel.seats[0].rng)).draw(2)
    playouts, ours = Playouts(lookahead, duel.state), ["move 1 1, move 1"]
    assert abs(finish(playouts.payoffs(ours, met, turns=1))).max() < 1
    assert abs(finish(playouts.payoffs(ours, met, turns=200))).min() == 1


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
    seat, played = Duel(showdown, attackers(), attackers()).seats[0], []
    payoffs = Playouts.payoffs

    def counted(self, ours, met, turns):
        played.append(len(ours) * len(met) * turns)
        return payoffs(self, ours, met, turns)

    monkeypatch.setattr(Playouts, "payoffs", counted)
    for outcomes in (2, 4, 9, 30, 50):
        searcher(outcomes).choose([seat])
        assert outcomes / 2 < sum(played) <= outcomes
        played.clear()
    starved = [searcher(1).choose([seat])[0], searcher(None, 1e-9).choose([seat])[0]]
    seat.seconds_to_think = 1e-9
    starved += searcher().choose([seat])
    assert not played and {action.search.fallback for action in starved} == {"the budget ran out"}
    seat.seconds_to_think = 60
    monkeypatch.setattr(scenarios, "describe", lambda *_: {"format": "nonsense"})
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
