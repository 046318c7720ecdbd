"""What the teachers do in positions with a clear answer."""

import collections
import random

from support import REG_I, Duel, matches, mon

from vgc_rl.agents.fuzzy.turn import score_turn
from vgc_rl.agents.roster import Link, build_agent
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.rules.matchups import Matchups
from vgc_rl.stopwatch import Stopwatch


def picks(duel, name="fuzzy_heuristic", times=20):
    agent, seat = build_agent(name, duel.dex, Stopwatch()), duel.seats[0]
    seat.rng = random.Random(0)
    chosen = (agent.choose([seat])[0] for _ in range(times))
    return collections.Counter(seat.choices.text(pick.first, pick.second) for pick in chosen)


def favourite(duel):
    return picks(duel).most_common(1)[0][0]


def test_it_takes_two_knock_outs_rather_than_one_twice(showdown):
    ours = [
        mon("Weavile", "icepunch,tackle", evs=",32,,,,32"),
        mon("Mamoswine", "icepunch,tackle", evs=",32,,,,32"),
    ]
    duel = Duel(showdown, ours, [mon("Appletun"), mon("Flapple")])
    assert favourite(duel) in ("move 1 1, move 1 2", "move 1 2, move 1 1")


def test_it_protects_from_its_partners_earthquake(showdown):
    ours = [mon("Garchomp", "earthquake", evs=",32,,,,32"), mon("Raichu", "tackle,protect")]
    assert favourite(Duel(showdown, ours, [mon("Arcanine"), mon("Toxapex")])) == "move 1, move 2"


def test_it_fakes_out_the_threat_but_not_a_ghost(showdown):
    ours = [mon("Incineroar", "fakeout,tackle"), mon("Torkoal", "tackle")]
    threat = mon("Milotic", "surf", evs=",,,32,,32")
    assert favourite(Duel(showdown, ours, [mon("Gengar"), threat])).startswith("move 1 2")


def test_it_sets_trick_room_only_when_slower(showdown):
    def first_move(ours, theirs):
        ours = [mon(name, "trickroom,tackle") for name in ours]
        return favourite(Duel(showdown, ours, [mon(name) for name in theirs])).count("move 1")

    slow = ["Slowbro", "Torkoal", "Snorlax", "Hatterene"]
    fast = ["Gengar", "Weavile", "Jolteon", "Aerodactyl", "Dragapult", "Talonflame"]
    assert first_move(slow, fast) == 1
    assert first_move(fast, [*slow, "Aggron", "Toxapex"]) == 0


def test_it_switches_out_of_perish_song_and_mega_evolves(showdown):
    ours = [
        mon("Scizor", "tackle,splash"),
        mon("Charizard", "ember,splash", "soundproof", "charizarditey"),
    ]
    duel = Duel(showdown, ours, [mon("Slowbro", "perishsong")])
    for _ in range(3):
        duel.play("move 2, move 2")
    first, second = favourite(duel).split(", ")
    assert first.startswith("switch") and second.endswith("mega")


def test_it_terastallizes_to_survive(showdown):
    ours = [mon("Garchomp", "dragonclaw", tera="Fire"), mon("Walrein", tera="Ice")]
    theirs = [
        mon("Weavile", "iciclecrash", evs=",252,,,,252"),
        mon("Gothitelle", ability="shadowtag"),
    ]
    assert favourite(Duel(showdown, ours, theirs, REG_I)).split(", ")[0].endswith("terastallize")


def test_it_does_not_waste_a_turn_on_two_protects(showdown):
    ours = [mon(name, "protect,tackle") for name in ("Flapple", "Appletun")]
    weavile = mon("Weavile", "icepunch", evs=",32,,,,32")
    trapper = mon("Gengar", "icebeam", "shadowtag", evs=",,,32,,32")
    assert "move 1, move 1" not in picks(Duel(showdown, ours, [weavile, trapper]))


def test_it_reckons_with_the_weather_that_a_mega_will_bring(showdown):
    ours = [mon("Blastoise", "watergun,ember"), mon("Umbreon")]
    sun_bringer = mon("Charizard", "protect", item="charizarditey")

    def against_snorlax(partner):
        duel = Duel(showdown, ours, [mon("Snorlax"), partner])
        seat = duel.seats[0]
        scores = score_turn(Matchups(seat.state), seat.choices)
        water, fire = (scores.get(seat.choices.find(f"move {n} 1, move 1"), -9) for n in (1, 2))
        return "water" if water > fire else "fire"

    assert (against_snorlax(mon("Vaporeon")), against_snorlax(sun_bringer)) == ("water", "fire")


def test_its_games_vary(showdown):
    ours = [mon("Scizor", "tackle"), mon("Slowbro", "tackle")]
    assert 1 < len(picks(Duel(showdown, ours, [mon("Vaporeon"), mon("Umbreon")]))) <= 3


def test_only_the_yardstick_mega_evolves_and_with_the_first_slot(showdown):
    ours = [
        mon("Charizard", "ember", item="charizarditey"),
        mon("Gengar", "ember", item="gengarite"),
    ]
    duel = Duel(showdown, ours, [])
    assert not any("mega" in text for text in picks(duel, "simple_heuristic"))
    assert all(
        text.count("mega") == 1 and "mega," in text for text in picks(duel, "simple_heuristic_mega")
    )


def test_poke_envs_players_survive_a_locked_move_and_a_joined_round(showdown):
    theirs = [mon("Scizor", "round"), mon("Slowbro", "round")]
    ours = [mon("Dratini", "dig"), mon("Snorlax")]
    for name in ("simple_heuristic", "max_base_power"):
        duel = Duel(showdown, ours, theirs, REG_I, open_sheets=False)
        duel.play("move 1 2, move 1", "move 1 2, move 1 2")
        assert all(text.startswith("move 1, ") for text in picks(duel, name, 3))


def test_a_stand_in_for_an_illegal_order_is_not_a_label(showdown):
    duel = Duel(showdown, [mon("Gengar", "memento"), mon("Slowbro", "memento")], [])
    duel.play("move 1 1, move 1 2")
    agent, seat = build_agent("simple_heuristic", duel.dex, Stopwatch()), duel.seats[0]
    answers = [agent.choose([seat])[0] for _ in range(30)]  # Both slots may want the same one.
    assert all(seat.choices.allows(pick.first, pick.second) for pick in answers)
    assert {pick.intended for pick in answers} == {True, False}


def test_a_battle_does_not_depend_on_its_neighbours(showdown, teams):
    players = ("fuzzy_heuristic", "max_base_power")

    def answers(concurrent):
        job = PlayJob(matches(teams, players, 4), {name: name for name in players}, concurrent, 100)
        return [outcome.answers for outcome in job.run(showdown, Link()).outcomes]

    assert answers(1) == answers(4)
