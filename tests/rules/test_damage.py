import pytest
from support import REG_I, Duel, mon

from vgc_rl.checks.turn_accuracy import DAMAGE

WALL = {"evs": "252,,,,,"}


def accuracy_of(showdown, attacker, defender, their_ally, our_ally, choice):
    ours, theirs = [defender, our_ally], [attacker, their_ally]
    duel = Duel(showdown, ours, theirs, REG_I)
    ally_choice = duel.seats[1].choices.slots[1][0].text
    for _ in range(2):  # Twice, since a burn or a screen may come after the first.
        if "active" in (duel.seats[0].steps[-1].request or {}):
            duel.play(theirs=f"{choice}, {ally_choice}")
            choice = choice.removesuffix(" terastallize")
    return duel.accuracy()


def scene(move, choice="move 1 1", user=None, target=None, their_ally=None, our_ally=None):
    return (
        mon("Arcanine", move, **user or {}),
        mon("Slowbro", **WALL | (target or {})),
        mon("Aerodactyl", **their_ally or {}),
        mon("Crobat", **our_ally or {}),
        choice,
    )


SCENES = {
    "plain": scene("strength"),
    "sun": scene("flamethrower", their_ally={"ability": "drought"}),
    "rain": scene("flamethrower", their_ally={"ability": "drizzle"}),
    "weather ball": scene("weatherball", their_ally={"ability": "sandstream"}),
    "terrain": scene("shockwave", their_ally={"ability": "electricsurge"}),
    "spread": scene("hypervoice", "move 1"),
    "screen": scene("strength", our_ally={"moves": "reflect"}),
    "burn": scene("strength", user={"item": "flameorb"}),
    "guts": scene("facade", user={"item": "flameorb", "ability": "guts"}),
    "intimidate": scene("strength", our_ally={"ability": "intimidate"}),
    "helping hand": scene("strength", their_ally={"moves": "helpinghand"}),
    "friend guard": scene("strength", our_ally={"ability": "friendguard"}),
    "ruin": scene("strength", their_ally={"ability": "swordofruin"}),
    "life orb": scene("strength", user={"item": "lifeorb"}),
    "band": scene("strength", user={"item": "choiceband"}),
    "vest": scene("powergem", target={"item": "assaultvest", "moves": "hypervoice"}),
    "berry": scene("bite", target={"item": "colburberry"}),
    "multiscale": scene("strength", target={"ability": "multiscale"}),
    "pixilate": scene("strength", user={"ability": "pixilate"}),
    "tera": scene("terablast", "move 1 1 terastallize", user={"tera": "Ground"}),
    "stellar": scene("strength", "move 1 1 terastallize", user={"tera": "Stellar"}),
    "growing hits": scene("tripleaxel", user={"ability": "noguard"}),
    "hits on stamina": scene(
        "dualwingbeat", user={"ability": "noguard"}, target={"ability": "stamina"}
    ),
    "hits on multiscale": scene(
        "doublehit", user={"ability": "noguard"}, target={"ability": "multiscale"}
    ),
    "parental bond": scene("strength", user={"ability": "parentalbond"}),
    "weight": scene("lowkick"),
}


@pytest.mark.parametrize("name", SCENES)
def test_real_hits_fall_in_a_narrow_range(showdown, name):
    accuracy = accuracy_of(showdown, *SCENES[name])
    assert accuracy.compared[DAMAGE] and not accuracy.disagreements, accuracy.examples
    assert [(least, most) for least, most in accuracy.ranges if most > 1.2 * least + 3] == []
