"""A user's own poke-env `Player`, as an agent."""

import asyncio
import random

import pytest
from poke_env.player import MaxBasePowerPlayer, Player
from poke_env.ps_client import PSClient
from support import Duel, matches, mon

from vgc_rl.agents.own import own_agent
from vgc_rl.agents.poke_env_orders import read_lineup, read_order
from vgc_rl.errors import UserError
from vgc_rl.rollout.arena import Arena


class Bot(Player):
    """It takes no arguments, and would connect."""

    def __init__(self):
        super().__init__()
        self.tags = set()

    def teampreview(self, battle):
        assert len(battle.teampreview_opponent_team) == len(battle.team) == 6
        return "/team 654321"

    async def choose_move(self, battle):
        await asyncio.sleep(0)
        self.tags.add(battle.battle_tag)
        return MaxBasePowerPlayer.choose_doubles_move(battle)


class Needy(Bot):
    def __init__(self, model):
        super().__init__()


def test_it_brings_its_lineup_repeats_by_seed_and_never_connects(showdown, dex, teams, monkeypatch):
    connected = []
    monkeypatch.setattr(PSClient, "listen", lambda self: connected.append(self))
    agent, outside = own_agent(f"{__name__}:Bot", dex), random.getstate()
    arena = Arena(showdown, dex, {"bot": agent}, 3, 100)
    first, second = (list(arena.play(matches(teams, ("bot", "bot"), 3))) for _ in range(2))
    assert [game.answers for game in first] == [game.answers for game in second]
    assert all(game.ended and game.answers[0] == ["team 6543"] * 2 for game in first)
    assert len(agent._choose_move.__self__.tags) == 12
    assert not connected and random.getstate() == outside


def test_one_that_needs_arguments_says_so(dex):
    with pytest.raises(UserError, match=r"Needy.*'model'.*subclass"):
        own_agent(f"{__name__}:Needy", dex)


@pytest.fixture(scope="module")
def ours():
    return [
        mon("Charizard", "protect,airslash", item="charizarditey"),
        mon("Venusaur", "uturn,sludgebomb"),
    ]


def read(seat, message):
    action = read_order(message, seat, seat.steps[-1].request)
    return seat.choices.text(action.first, action.second), action.intended


@pytest.mark.parametrize(
    ("message", "sent", "intended"),
    [
        ("/choose move airslash mega 2, move sludgebomb 1", "move 2 2 mega, move 2 1", True),
        ("/choose move Air Slash +2 mega, switch snorlax", "move 2 2 mega, switch 4", True),
        ("/choose move 1,move 2 -1", "move 1, move 2 -1", True),
        ("/choose switch 3, switch Pikachu", "switch 3, move 1", False),
        ("/choose move airslash, switch 4", "move 1, switch 4", False),
        ("/choose move protect", "move 1, move 1", False),
        ("/forfeit", "move 1, move 1", False),
    ],
)
def test_orders_are_read_as_showdown_reads_them(showdown, ours, message, sent, intended):
    text, was_intended = read(Duel(showdown, ours, []).seats[0], message)
    assert text.startswith(sent) and was_intended == intended


def test_a_lone_order_goes_to_the_slot_that_is_asked(showdown, ours):
    duel = Duel(showdown, ours, [])
    duel.play("move 1, move 1 1")
    assert read(duel.seats[0], "/choose switch Snorlax") == ("pass, switch 4", True)


@pytest.mark.parametrize(
    ("message", "sent", "intended"),
    [("/team 3, 4, 6, 1", "3461", True), ("/team 52", "5213", True), ("/team 1172", "1234", False)],
)
def test_lineups_are_read_as_showdown_reads_them(showdown, ours, message, sent, intended):
    seat = Duel(showdown, ours, [], order=None).seats[0]
    action = read_lineup(message, seat)
    assert (seat.choices.text(*action[:2]), action.intended) == (f"team {sent}", intended)
