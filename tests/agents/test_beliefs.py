"""What search believes of the foe: its sets, its back two and its style."""

import dataclasses
import random
from collections import Counter

import pytest
from belief_check import check_beliefs
from support import REG_I, REG_MB, Duel, matches, mon

from vgc_rl.agents.fuzzy import FuzzyHeuristic
from vgc_rl.agents.roster import build_agent, build_lookahead
from vgc_rl.agents.search.determinization import Beliefs
from vgc_rl.agents.search.forecast import ANY_FOE
from vgc_rl.agents.search.notebook import Notebook
from vgc_rl.agents.search.scenarios import Scenarios
from vgc_rl.agents.search.thinking import finish
from vgc_rl.battle.copying import copy_state
from vgc_rl.config import Config
from vgc_rl.rollout.arena import Arena
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.showdown.dex import load_dex
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.usage import Moveset, SpeciesUsage, Usage
from vgc_rl.teams.usage_files import load_usage


def drawn(seat, usage, count=60):
    beliefs = Notebook.of(seat).situation(usage).beliefs
    return [beliefs.draw(random.Random(seed)).foe for seed in range(count)]


def garchomps(dex, *items):
    moves = ("dragonclaw", "protect", "rockslide", "earthquake")
    sets = {Moveset(item, "roughskin", "jolly", None, moves): 1 for item in items}
    return Usage(dex, {"garchomp": SpeciesUsage(len(items), sets, {}, {})})


def share(foes, item):
    return sum(foe.team[0].item == item for foe in foes) / len(foes)


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_no_evidence_speaks_against_the_true_set(showdown, format):
    teams = [team.packed for team in load_teams(showdown, format, bundled_teams(format))]
    arena = Arena(showdown, load_dex(showdown, format), {"teacher": FuzzyHeuristic()}, 32, 30)
    total = Counter()
    for game in arena.play(matches(teams, ("teacher", "teacher"), 24, format)):
        for seat, theirs in zip(game.seats, game.match.spec.teams[::-1], strict=True):
            counts, wrong = check_beliefs(seat, theirs)
            assert wrong == []
            total += counts
    assert min(total[kind] for kind in ("Order", "Blow", "silence")) > 200


@pytest.mark.parametrize(("item", "ours"), [("choicescarf", "Aerodactyl"), ("", "Weavile")])
def test_who_moved_first_tells_of_a_choice_scarf(showdown, dex, item, ours):
    ours = [mon(ours, evs=",,,,,32")]
    theirs = [mon("Garchomp", "dragonclaw", item=item, evs=",,,,,32")]
    duel, usage = Duel(showdown, ours, theirs, open_sheets=False), garchomps(dex, "choicescarf", "")
    assert 0.3 < share(drawn(duel.seats[0], usage), "choicescarf") < 0.7
    duel.play(theirs="move 1 2, move 1")
    assert share(drawn(duel.seats[0], usage), "choicescarf") == pytest.approx(
        int(bool(item)), abs=0.12
    )


def test_damage_tells_of_stat_points_and_silence_of_an_item(showdown, dex):
    usage, attacks = garchomps(dex, "lifeorb", "softsand"), []
    for evs in ("", ",32,,,,"):
        theirs = [mon("Garchomp", "dragonclaw", item="softsand", evs=evs)]
        duel = Duel(showdown, [mon("Snorlax"), mon("Milotic")], theirs, open_sheets=False)
        for target in (1, 2, 1):
            duel.play(theirs=f"move 1 {target}, move 1")
        foes = drawn(duel.seats[0], usage)
        assert share(foes, "lifeorb") < 0.1
        attacks.append(sum(foe.team[0].stats["atk"] for foe in foes) / len(foes))
    assert attacks[0] + 15 < attacks[1]


def test_a_series_remembers_what_its_earlier_games_showed(showdown, dex):
    theirs, usage = [mon("Garchomp", "splash")], garchomps(dex, "softsand")
    first, second = (Duel(showdown, [], theirs, open_sheets=False) for _ in range(2))
    first.play()
    assert not any("splash" in foe.team[0].pp for foe in drawn(second.seats[0], usage))
    second.seats[0].game_before, second.seats[0].memory = first.seats[0], None
    assert all("splash" in foe.team[0].pp for foe in drawn(second.seats[0], usage))


def test_determinizations_vary_and_keep_what_has_been_seen(showdown, dex):
    duel = Duel(showdown, [], [mon("Garchomp", "protect"), mon("Milotic")], open_sheets=False)
    duel.play(theirs="switch 3, move 1")
    foes = drawn(duel.seats[0], load_usage(dex))
    assert {frozenset(each.index for each in foe.party) for foe in foes} == {
        frozenset({0, 1, 2, other}) for other in (3, 4, 5)
    }
    assert len({foe.party[1].stats["hp"] for foe in foes}) > 1 and duel.theirs[1].stats is None
    items = [[each.item for each in foe.party if each.item] for foe in foes]
    assert all(len(held) == len(set(held)) > 1 for held in items)

    beliefs = Beliefs(duel.state, load_usage(dex), backs={frozenset({2, 5}): 1.0})
    fourths = [max(m.index for m in beliefs.draw(random.Random(n)).foe.party) for n in range(60)]
    assert 50 < fourths.count(5) < 60


def test_no_determinization_is_drawn_that_our_request_rules_out(showdown, dex):
    duel = Duel(showdown, [], [mon("Milotic")], open_sheets=False)
    lookahead = build_lookahead(find_agent(Config(), dex, "search:pretrained", True), dex, showdown)
    situation = Notebook.of(duel.seats[0]).situation(lookahead.usage)
    draw, rng = situation.beliefs.draw, random.Random(0)

    def sometimes_a_trapper(rng):
        state = draw(rng)
        state.foe.team[0].ability = rng.choice(["shadowtag", "marvelscale"])
        return state

    situation.beliefs.draw = sometimes_a_trapper
    battles = [each.battle for each in finish(Scenarios.of(lookahead, situation, 12, rng)).draw(24)]
    assert {battle["sides"][1]["members"][0]["ability"] for battle in battles} == {"marvelscale"}


def test_it_tells_a_foe_who_plays_our_policy_from_one_who_does_not(showdown, dex):
    teams = [team.packed for team in load_teams(showdown, REG_MB, bundled_teams(REG_MB))]
    agents = {
        name: build_agent(
            find_agent(Config(search_outcomes=8), dex, name, True), dex, Stopwatch(), None, showdown
        )
        for name in ("search:pretrained", "pretrained", "max_base_power")
    }

    def chance_of_our_policy(foe):
        games = Arena(showdown, dex, agents, 2, 6).play(
            matches(teams, ("search:pretrained", foe), 2)
        )
        return sum(Notebook.of(game.seats[0]).styles[:2].sum() for game in games) / 2

    assert chance_of_our_policy("max_base_power") < ANY_FOE[:2].sum() / 2
    assert chance_of_our_policy("pretrained") > ANY_FOE[:2].sum()


@pytest.mark.parametrize("part", [lambda s: s, lambda s: s.mine, lambda s: s.mine.team[0]])
def test_a_copy_of_a_state_has_every_field_and_shares_none_that_changes(showdown, part):
    state = Duel(showdown, [], []).state
    state.mover = state.dancer = state.struck = state.foe.team[1]
    original = part(state)
    names = [each.name for each in dataclasses.fields(original)]
    changes = {bool: lambda v: not v, int: lambda v: v + 3, float: lambda v: v / 2}
    changes |= {str: lambda v: v + "x", type(None): lambda v: "x", tuple: lambda v: (*v, "x")}
    for name in set(names) - {"entrance", "own_moves", "captors", "used_items"}:
        value = getattr(original, name)
        value = (
            {"x": 1} if isinstance(value, dict) else changes.get(type(value), lambda v: v)(value)
        )
        setattr(original, name, value)
    state.mine.team[0].species = state.foe.team[1].species
    twin = part(copy_state(state))
    for name in names:
        ours, its = getattr(original, name), getattr(twin, name)
        assert repr(its) == repr(ours), name
        assert name == "request" or not isinstance(its, dict | list) or its is not ours, name
