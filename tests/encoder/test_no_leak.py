"""Twin battles that differ only in what is hidden must give the same observations."""

import pytest
from support import Duel, mon

from vgc_rl.encoder.observations import Encoder

OURS = [mon("Garchomp", "swordsdance,earthquake"), mon("Scizor", "uturn,protect")]
SLOWBRO = mon("Slowbro", "calmmind,scald", "regenerator", "leftovers", "Bold", "32,,32,,,")


def observations(
    showdown, slowbro=SLOWBRO, order="1234", open_sheets=True, pending="move 1, move 1"
):
    """At preview, on two turns, and at a switch in mid-turn while the foe's move still waits."""
    duel = Duel(showdown, OURS, [slowbro], open_sheets=open_sheets, order="")
    encoder, seen = Encoder(duel.dex), []

    def look():
        for seat in reversed(duel.seats):  # The foe first: a shared cache must not carry a secret.
            arrays = encoder.encode([(seat.state, seat.choices)])
        seen.append({name: array.tobytes() for name, array in arrays.items()})

    look()
    duel.play("team 1234", f"team {order}")
    look()
    duel.play("move 1, move 2")
    look()
    duel.play("move 1, move 1 2", pending)
    assert "forceSwitch" in duel.state.request
    look()
    return seen


@pytest.mark.parametrize(
    "hidden",
    [
        {"slowbro": SLOWBRO.replace("32,,32,,,", ",,,32,32,")},
        {"order": "1265"},
        {"pending": "move 2 1, move 1"},
    ],
    ids=["stat points", "back pair", "pending choice"],
)
def test_with_open_sheets(showdown, hidden):
    assert observations(showdown, **hidden) == observations(showdown)


def test_sets_are_hidden_by_closed_sheets_and_shown_by_open_ones(showdown):
    other = mon("Slowbro", "calmmind,icebeam,yawn", "oblivious", "slowbronite", "Modest")
    assert observations(showdown, other, open_sheets=False) == observations(
        showdown, open_sheets=False
    )
    assert observations(showdown, other)[0] != observations(showdown)[0]
