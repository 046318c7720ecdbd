"""`PokeEnvPlayer` among poke-env's own players, on a real server on loopback."""

import asyncio
import logging

import pytest
from live_support import new_name, player
from poke_env import AccountConfiguration, ServerConfiguration, cross_evaluate
from poke_env.battle import DoubleBattle
from poke_env.player import ForfeitBattleOrder, RandomPlayer
from support import DATA, FIXED_SEED, REG_I, REG_MB, leaving_no_process

import vgc_rl
from vgc_rl.agents.roster import Link
from vgc_rl.config import Config
from vgc_rl.live import room
from vgc_rl.live.connection import websocket_url
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.usage import Moveset
from vgc_rl.teams.usage_tally import Member, UsageTally, members_of


@pytest.fixture(scope="module")
def pretrained():
    return vgc_rl.load_agent("pretrained")


@pytest.fixture
def join(port):
    """Logs a player in. What it sends gathers in `sent`."""
    players = []

    def join(kind, *agent, **arguments):
        joined = kind(
            *agent,
            AccountConfiguration(new_name(), None),
            battle_format=REG_MB,
            server_configuration=ServerConfiguration(websocket_url(f"127.0.0.1:{port}"), ""),
            open_timeout=45,
            **arguments,
        )
        joined.sent, send = [], joined.ps_client.send_message
        joined.ps_client.send_message = lambda text, *a, **k: (
            joined.sent.append(text) or send(text, *a, **k)
        )
        players.append(joined)
        return joined

    yield join
    for each in players:
        finish(each.ps_client.stop_listening())


def finish(*work):
    async def together():
        return await asyncio.wait_for(asyncio.gather(*work), 90)

    return asyncio.run(together())


def choices(sender):
    return [text[8:].rpartition("|")[0] for text in sender.sent if text.startswith("/choose ")]


def test_it_chooses_as_in_eval(join, showdown, teams):
    # Today's network ties the two orders of the leads, so a batch's rounding would decide.
    pretrained = vgc_rl.load_agent(DATA / "v2" / "pretrained")
    players = {
        team: join(vgc_rl.PokeEnvPlayer, pretrained, team=team, accept_open_team_sheet=True)
        for team in teams[:2]
    }
    finish(players[teams[0]].battle_against(players[teams[1]]))
    seated = sorted(
        players, key=lambda team: next(iter(players[team].battles.values())).player_role
    )

    match = Match(BattleSpec(REG_MB, tuple(seated), FIXED_SEED, True), ("it", "it"))
    job = PlayJob([match], {"it": pretrained._spec}, 1, 100)
    [outcome] = job.run(showdown, Link()).outcomes
    for side, team in enumerate(seated):
        assert choices(players[team]) == [pair[side] for pair in outcome.answers if pair[side]]
        assert players[team].n_won_battles == (outcome.winner == side)
    assert outcome.turns > 2


def test_cross_evaluate_outlasts_a_fault_of_poke_envs_tracker(
    join, pretrained, teams, monkeypatch, caplog
):
    parse = DoubleBattle.parse_message

    def faulty(battle, message):
        if battle.player_username == ours.username and message[1] == "turn":
            raise KeyError("injected")
        parse(battle, message)

    # It accepts open sheets, and its foe refuses them.
    monkeypatch.setattr(room, "SHEET_WAIT_SECONDS", 1000)
    ours = join(
        vgc_rl.PokeEnvPlayer, pretrained, accept_open_team_sheet=True, max_concurrent_battles=2
    )
    theirs = join(RandomPlayer, team=teams[0], max_concurrent_battles=2)
    monkeypatch.setattr(DoubleBattle, "parse_message", faulty)
    [table] = finish(cross_evaluate([ours, theirs], 3))
    assert table[ours.username][theirs.username] + table[theirs.username][ours.username] == 1
    assert "injected" in caplog.text and "default" not in choices(ours)


def test_search_accepts_a_foe_who_ignores_the_sheets_and_leaves_no_process(
    join, port, dex, teams, monkeypatch
):
    monkeypatch.setattr(room, "SHEET_WAIT_SECONDS", 0.5)
    searcher = vgc_rl.load_agent("search:pretrained", vgc_rl.Config(search_outcomes=4))
    with leaving_no_process():
        paste = DATA / "pastes" / "clean.txt"
        ours = join(vgc_rl.PokeEnvPlayer, searcher, team=paste, accept_open_team_sheet=True)
        guest = player(
            port, dex, teams[0], agent="random", sheets="ignore", challenge=ours.username
        )
        finish(ours.accept_challenges(None, 1), guest.play())
    assert ours.n_finished_battles == 1 and "default" not in choices(ours)


def test_a_subclass_has_the_last_word(join, teams, caplog):
    class Quitter(vgc_rl.PokeEnvPlayer):
        async def teampreview(self, battle):
            return "/team 6543"

        def choose_move(self, battle):
            if battle.turn == 1:
                raise ZeroDivisionError
            return ForfeitBattleOrder()

    caplog.set_level(logging.WARNING)
    ours = join(Quitter, "random", team=teams[0])
    finish(ours.battle_against(join(RandomPlayer, team=teams[1])))
    assert choices(ours)[:2] == ["team 6543", "default"] and ours.n_lost_battles == 1
    assert "/forfeit" in ours.sent and "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"battle_format": f"{REG_I}@@@-Miraidon"}, "cannot play with custom rules"),
        ({"team": (DATA / "pastes" / "bad-misspelt-move.txt").read_text("utf-8")}, "Heet Wave"),
    ],
)
def test_what_a_server_would_refuse_is_refused_at_once(pretrained, arguments, message):
    with leaving_no_process(), pytest.raises(vgc_rl.UserError, match=message):
        vgc_rl.PokeEnvPlayer(pretrained, start_listening=False, **arguments)


def test_a_team_of_names_is_filled_in_from_the_agents_own_usage(dex, tmp_path):
    moves = ("dig", "protect", "rest", "surf")
    tally = UsageTally(dex)
    tally.add([Member("garchomp", Moveset("leftovers", "sandveil", "calm", None, moves))], True)
    (tmp_path / "usage.json").write_text(tally.usage().to_text(), "utf-8")
    agent = vgc_rl.load_agent("pretrained", Config(usage=tmp_path / "usage.json"))
    others = "Milotic Charizard Venusaur Incineroar Whimsicott".split()
    sets = zip(others, "Competitive Blaze Overgrow Intimidate Prankster".split(), strict=True)
    text = "Garchomp\n\n" + "".join(f"{name}\nAbility: {a}\n- Protect\n\n" for name, a in sets)
    ours = vgc_rl.PokeEnvPlayer(agent, team=text, start_listening=False)
    assert members_of(dex, ours.next_team)[0].moveset.in_order().moves == moves
