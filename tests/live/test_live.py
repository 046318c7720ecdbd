"""Play through a real Showdown server on loopback."""

import asyncio
import contextlib
import json
import logging
import os
import subprocess

import numpy as np
import pytest
from live_support import (
    assert_clean,
    login_server,
    new_name,
    pair,
    player,
    through_relay,
    together,
)
from support import FIXED_SEED, VGC_RL, configure, vgc_rl

from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.agents.seat import Seat
from vgc_rl.encoder.observations import Encoder
from vgc_rl.errors import RunError, UserError
from vgc_rl.live import matchmaker, room
from vgc_rl.live import player as live_player
from vgc_rl.live.connection import Account, websocket_url
from vgc_rl.live.record import BattleRecord
from vgc_rl.policy.architecture import Architecture
from vgc_rl.replays.examples import examples_in
from vgc_rl.replays.human.games import read_game
from vgc_rl.replays.shards import read_replays, recorded_steps
from vgc_rl.showdown.server import private_server
from vgc_rl.showdown.simulator import BattleSpec, advance
from vgc_rl.training import replay_gen
from vgc_rl.training.teachers import Teacher, usable_shards

THROTTLE = (
    '|raw|<strong class="message-throttle-notice">Your message was not sent because you\'ve been '
    "typing too quickly.</strong>"
)
TOO_SOON = "|popup|You challenged less than 10 seconds after your last challenge!"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(matchmaker, "RETRY_SECONDS", 0.3)
    monkeypatch.setattr(live_player, "RECONNECT_SECONDS", 0.2)


def test_several_battles_at_once_with_nicknames(port, dex, teams):
    def nicknamed(member, number):
        name, species, rest = member.split("|", 2)
        return f"<b>Nick {number}|{species or name}|{rest}"

    named = "]".join(map(nicknamed, teams[0].split("]"), range(6)))
    host, guest = pair(port, dex, [named, teams[1]], n=4)
    asyncio.run(together(host, guest))
    assert_clean(host, guest, battles=4)
    assert all(r.open_sheets and r.opponent == guest.account.username for r in host.rooms)
    assert any("<b>Nick" in line for line in host.rooms[0].lines)
    assert {r.tag: r.winner for r in host.rooms} == {r.tag: r.winner for r in guest.rooms}


def test_observations_equal_those_of_the_direct_path(showdown, dex, teams, port):
    host, guest = pair(port, dex, teams, agent="random")
    asyncio.run(together(host, guest))
    rooms = sorted([*host.rooms, *guest.rooms], key=lambda each: each.role)

    spec = BattleSpec(dex.format, (rooms[0].entry.team, rooms[1].entry.team), FIXED_SEED, True)
    seats = [Seat(dex, side, 0) for side in (0, 1)]
    choices = [iter([step.choice for step in each.seat.steps]) for each in rooms]
    [update] = advance(showdown, {-1: spec}, {})
    while True:
        for seat, view, sent in zip(seats, update["views"], choices, strict=True):
            seat.receive(view["lines"], view["request"])
            seat.steps[-1].choice = next(sent) if view["request"] else None
        if update["ended"]:
            break
        [update] = advance(showdown, {}, {-1: [seat.steps[-1].choice for seat in seats]})

    def observed(side, steps):
        seat, seen = Seat(dex, side, 0), []
        for step in steps[:-1]:
            seat.receive(step.lines, step.request)
            seen.append(Encoder(dex).encode([(seat.state, seat.choices)]))
        return seen

    for side in (0, 1):
        live, direct = observed(side, rooms[side].seat.steps), observed(side, seats[side].steps)
        assert len(live) == len(direct) > 4
        for one, other in zip(live, direct, strict=True):
            assert all(np.array_equal(one[name], other[name]) for name in one)


@pytest.mark.parametrize("answer", ["refuse", "ignore"])
def test_sheets_that_the_foe_does_not_accept(port, dex, teams, monkeypatch, answer):
    monkeypatch.setattr(room, "SHEET_WAIT_SECONDS", 0.5 if answer == "ignore" else 1000)
    host, guest = pair(port, dex, teams, theirs={"sheets": answer})
    asyncio.run(together(host, guest))
    assert_clean(host, guest)
    assert not guest.rooms[0].open_sheets


def test_a_best_of_three_is_played_out(port, dex, teams):
    host, guest = pair(port, dex, teams, format=f"{dex.format}bo3", ours={"agent": "random"})
    asyncio.run(together(host, guest))
    assert_clean(host, guest, battles=len(host.rooms))
    wins = sum(r.winner == r.role for r in host.rooms)
    assert max(wins, len(host.rooms) - wins) == 2 and all(r.open_sheets for r in host.rooms)
    seats = [room.seat for room in host.rooms]
    assert [seat.game_before for seat in seats] == [None, *seats[:-1]]
    assert all(20 < seat.seconds_to_think <= 55 / 2 for seat in seats)


def test_the_ladder(port, dex, teams):
    players = [player(port, dex, team, ladder=True) for team in teams[:2]]
    asyncio.run(together(*players))
    assert_clean(*players)


def test_a_refused_team_gives_the_reason(port, dex, teams):
    illegal = "]".join([teams[0].split("]")[0]] * 6)
    with pytest.raises(UserError, match=r"team was rejected.*Species Clause"):
        asyncio.run(together(player(port, dex, illegal, ladder=True)))


def test_a_taken_name(port, dex, teams):
    name = new_name()
    with pytest.raises(UserError, match="already using the name"):
        asyncio.run(together(*(player(port, dex, teams[0], name) for _ in range(2))))


def test_an_opponent_who_is_absent_silent_or_unwilling(port, dex, teams):
    with pytest.raises(UserError, match="was not found"):
        asyncio.run(together(player(port, dex, teams[0], challenge="nobody", patience=0.5)))
    silent = pair(port, dex, teams, theirs={"only_from": "another"}, ours={"patience": 1.5})
    with pytest.raises(UserError, match="did not answer"):
        asyncio.run(together(*silent))
    unwilling = pair(port, dex, teams, theirs={"format": "gen9vgc2025regi"})
    with pytest.raises(UserError, match="rejected the challenge"):
        asyncio.run(together(*unwilling))


def test_throttles_are_told_and_outlasted(port, dex, teams, caplog, monkeypatch):
    monkeypatch.setattr("vgc_rl.live.connection.THROTTLED_GAP", 0.01)
    notices = {"/challenge": TOO_SOON, "/choose move": THROTTLE}

    async def throttle(message, client):
        for command in notices:
            if command in message:
                await client.send(notices.pop(command))
                return True

    assert_clean(*through_relay(port, dex, teams, throttle))
    assert "10 seconds" in caplog.text and "slowing down" in caplog.text


def test_a_lost_connection_is_made_again_and_the_battle_goes_on(port, dex, teams, caplog):
    count = 0

    async def cut(message, client):
        nonlocal count
        count += "/choose" in message
        if "/choose" in message and count in (2, 5):
            await client.close()
            return count == 2  # One choice is lost with the line, and one gets through.

    host, guest = through_relay(port, dex, teams, cut)
    assert_clean(host, guest)
    assert caplog.text.count("Lost the server") == 2

    def moves(each):
        return [line for line in each.rooms[0].lines if line.startswith(("|move|", "|turn|"))]

    assert moves(guest) == moves(host)


def test_a_new_process_takes_over_a_battle_in_progress(port, dex, teams):
    host, guest = pair(port, dex, teams, agent="random")
    heir = player(port, dex, teams[0], guest.account.username)

    async def play():
        hosting, first = asyncio.create_task(host.play()), asyncio.create_task(guest.play())
        async with asyncio.timeout(60):
            while not any("|turn|3" in each.lines for each in guest._rooms.values()):
                await asyncio.sleep(0)
            first.cancel()
            await asyncio.wait([first])
            await asyncio.sleep(0.3)
            await asyncio.gather(hosting, heir.play())

    asyncio.run(play())
    assert_clean(host, heir)


def test_a_server_restart_loses_only_the_battle_in_progress(dex, teams):
    async def play(servers):
        port = servers.enter_context(private_server())
        host, guest = pair(port, dex, teams, agent="random")
        playing = asyncio.create_task(together(host, guest))
        while not any("|turn|2" in each.lines for each in guest._rooms.values()):
            assert not playing.done(), playing.exception()
            await asyncio.sleep(0)
        servers.close()
        await asyncio.to_thread(servers.enter_context, private_server(port))
        await playing
        assert [[each.ended for each in p.rooms] for p in (host, guest)] == [[False, True]] * 2

        waiter = player(port, dex, teams[0], patience=0.5)
        waiter.on_login = servers.close
        with pytest.raises(RunError, match="did not come back"):
            await together(waiter)
        with pytest.raises(UserError, match="Cannot reach"):
            await together(player(port, dex, teams[0]))

    with contextlib.ExitStack() as servers:
        asyncio.run(play(servers))


def test_an_agent_that_raises_still_moves_and_it_is_counted(port, dex, teams):
    class Faulty(RandomAgent):
        def choose(self, seats):
            if seats[0].state.turn == 1:
                raise ZeroDivisionError
            return super().choose(seats)

    host, guest = pair(port, dex, teams, ours={"agent": Faulty()})
    asyncio.run(together(host, guest))
    assert guest.rooms[0].ended and guest.rooms[0].errors >= 1
    assert sum(not step["label"] for step in recorded_steps(guest.rooms[0].seat)) >= 2


def test_recording_through_a_server_gives_usable_shards(port, context):
    configure(context, open_team_sheets=0.5)
    teacher = Teacher.named(context.config, context.dex, "simple_heuristic")
    assert replay_gen.record(context, teacher, 4, server=f"127.0.0.1:{port}") == 4
    [shard] = usable_shards(context.config, "simple_heuristic")
    replays = read_replays(shard.path)
    for replay in replays:
        kept = [view is not None for view in replay["views"]]
        assert kept == [name == "simple_heuristic" for name in replay["players"]]
        last = next(filter(None, replay["views"]))[-1]["lines"][-1]
        assert last == f"|win|p{replay['winner'] + 1}"
    assert len(examples_in(replays, context.dex, Architecture(8, 1))["action"]) > 12


def test_the_command_logs_in_with_a_password_and_never_shows_it(port, dex, teams, workspace):
    name = new_name()
    with login_server(b']{"assertion": ""}') as (url, bodies):
        command = ["play", "fuzzy_heuristic", "--server", f"127.0.0.1:{port}", "--username", name]
        with subprocess.Popen(
            [*VGC_RL, *command, "--accept", "-n", "2", "--json", "--login-server", url],
            env=os.environ | {"VGC_RL_PASSWORD": "hunter2"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            try:
                guest = player(port, dex, teams[0], agent="random", n=2, challenge=name)
                asyncio.run(together(guest))
                out, err = process.communicate(timeout=30)
            finally:
                process.kill()
    result = json.loads(out)
    assert result["losses"] == sum(each.winner == each.role for each in guest.rooms)
    assert (result["battles"], result["invalid_choices"], process.returncode) == (2, 0, 0)
    assert "pass=hunter2" in bodies[0] and "hunter2" not in out + err
    assert [path.name for path in workspace.iterdir()] == ["battles"]
    record = BattleRecord(workspace / "battles", dex.format, "fuzzy_heuristic")
    assert (record.results.total(), record.results["lost"]) == (2, result["losses"])
    for path in (workspace / "battles").glob("*.log"):
        text = path.read_text(encoding="utf-8")
        assert f"|{name}|" in text and "hunter2" not in text
        assert read_game(dex, text).winner is not None
    assert BattleRecord(workspace / "battles", dex.format, "another").results.total() == 0


def test_a_wrong_password(port, dex, teams, caplog):
    caplog.set_level(logging.DEBUG)
    with login_server(b']{"actionsuccess": false}') as (url, _):
        live = player(port, dex, teams[0])
        live.account = Account(live.account.url, new_name(), "hunter2", url)
        with pytest.raises(UserError, match="did not accept") as refusal:
            asyncio.run(together(live))
    assert "hunter2" not in f"{refusal.value} {caplog.text} {live}"


@pytest.mark.parametrize("name", ["", "a,0,x", "a|b", "a\n/forfeit", "x" * 19])
def test_a_name_cannot_carry_a_command(name):
    with pytest.raises(UserError, match="cannot be a username"):
        Account("ws://127.0.0.1:1", name)


def test_addresses_and_modes(workspace):
    assert websocket_url("localhost:8000") == "ws://localhost:8000/showdown/websocket"
    assert websocket_url("[::1]:443") == "wss://[::1]:443/showdown/websocket"
    for bad in ("localhost", "localhost:http", "http://localhost:1"):
        with pytest.raises(UserError, match="HOST:PORT"):
            websocket_url(bad)
    command = ["play", "random", "--server", "127.0.0.1:1", "--username", "a"]
    assert "exactly one of" in vgc_rl(*command, status=2).stderr


@pytest.mark.parametrize(
    ("setting", "budget"),
    [("seed=0", (None, 5)), ("search_outcomes=8", (8, None)), ("search_seconds=2", (None, 2))],
)
def test_search_takes_five_seconds_unless_it_has_a_budget(command, monkeypatch, setting, budget):
    def stop_at_the_agent(spec, *_, **__):
        raise LookupError(spec.outcomes, spec.seconds)

    monkeypatch.setattr("vgc_rl.runtime.context.build_agent", stop_at_the_agent)
    line = "play search:pretrained --server 127.0.0.1:1 --username a --accept --set num_envs=1"
    with pytest.raises(LookupError) as stopped:
        command(line, "--set", setting)
    assert stopped.value.args == budget
