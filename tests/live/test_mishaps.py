"""What ordinary opponents and servers do, against the real server on loopback."""

import asyncio

import pytest
from live_support import (
    assert_clean,
    pair,
    player,
    relay,
    through_relay,
    together,
)

from vgc_rl.live import matchmaker, room


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(matchmaker, "RETRY_SECONDS", 0.3)


def hiding(host, is_due):
    """The guest's line, on which the host hides a room just before one command goes through."""
    passed, hidden = [], []

    async def meddle(message, client):
        tag = message.partition("|")[0]
        if is_due(message) and not hidden:
            hidden.append(tag)
            host._connection.send("/hideroom", tag)
            while tag in host._places():
                await asyncio.sleep(0.01)
        passed.append(message)

    return meddle, passed


def play_hidden(port, dex, teams, is_due, **options):
    async def play():
        host = player(port, dex, teams[1], **options)
        meddle, passed = hiding(host, is_due)
        async with relay(port, meddle) as relayed:
            guest = player(relayed, dex, teams[0], challenge=host.account.username, **options)
            await together(host, guest)
        return host, guest, passed

    return asyncio.run(play())


@pytest.mark.parametrize("command", ["/timer on", "/choose move"])
def test_the_foe_hides_the_battle(port, dex, teams, monkeypatch, command):
    monkeypatch.setattr(room, "RESEND_SECONDS", 1000)
    host, guest, passed = play_hidden(port, dex, teams, lambda message: command in message)
    assert_clean(host, guest)
    tag = guest.rooms[0].tag
    assert tag.endswith("pw") and f"{tag}|/timer on" in passed and guest.rooms[0].open_sheets


def test_the_foe_hides_a_best_of_three(port, dex, teams, caplog):
    host, guest, passed = play_hidden(
        port, dex, teams, lambda message: "/confirmready" in message, format=f"{dex.format}bo3"
    )
    assert_clean(host, guest, battles=len(host.rooms))
    assert any(message.endswith("pw|/confirmready") for message in passed)
    assert len(host.rooms) >= 2 and guest._done == 1 and "not counted" not in caplog.text


def test_a_challenge_may_add_best_of_three(port, dex, teams):
    series = {"format": f"{dex.format}@@@ Best of = 3", "agent": "random"}
    host, guest = pair(port, dex, teams, ours=series)
    asyncio.run(together(host, guest))
    assert_clean(host, guest, battles=len(host.rooms))
    wins = sum(each.result == "won" for each in host.rooms)
    assert max(wins, len(host.rooms) - wins) == 2 and host._done == 1


@pytest.mark.parametrize(
    ("popup", "is_refusal"),
    [
        ("Sorry, your opponent x went offline before your battle could start.", True),
        ("The server will be restarting soon. Best-of-3 battles cannot be started now.", True),
        ("The ladder is temporarily disabled due to technical difficulties.", False),
    ],
)
def test_a_harmless_popup_does_not_end_the_search(port, dex, teams, caplog, popup, is_refusal):
    popups = [popup]

    async def interrupt(message, client):
        if "/challenge" in message and popups:
            await client.send(f"|popup|{popups.pop()}")
            return is_refusal

    assert_clean(*through_relay(port, dex, teams, interrupt))
    assert popup in caplog.text


def test_a_choice_that_gets_no_answer_is_sent_again(port, dex, teams, monkeypatch):
    monkeypatch.setattr(room, "RESEND_SECONDS", 0.3)
    lost = []

    async def lose_one(message, client):
        if "/choose move" in message and not lost:
            lost.append(message)
            return True

    assert_clean(*through_relay(port, dex, teams, lose_one))
    assert lost
