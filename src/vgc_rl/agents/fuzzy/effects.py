"""What a move is worth besides its damage, in units of one Pokémon's full HP."""

from typing import Final

from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.futility import KEEPS_STATS
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.modifiers import SCREENS
from vgc_rl.battle.speed_control import speed_gain
from vgc_rl.showdown.dex import Move

SPEED_CONTROL: Final = 1.0
SLEEP: Final = 0.7
SCREEN: Final = 0.25
SELF_BOOST: Final = 0.25
STAT_DROP: Final = 0.25
HEALING: Final = 0.6
DISRUPTION: Final = 0.08
STALLED_TURN: Final = 0.2
IDLE_TURN: Final = -0.03

_PUNISHES_DROPS: Final = ("defiant", "competitive", "contrary")


def side_effects(matchups: Matchups, user: Fighter, move: Move, targets: list[Fighter]) -> float:
    """`targets` are the foes that it reaches."""
    # Lasting effects pay off only while there is a battle left to play.
    future = min(1.0, sum((foe.hp for foe in matchups.foes), 0.0) / 2.5)
    value = SPEED_CONTROL * speed_gain(matchups, user, move, targets) + _boosts(
        matchups, user, move
    )
    for target in targets:
        value += move.effect_chance * _harm(matchups, move, target)
    if move.side_condition in SCREENS:
        value += SCREEN * (1.6 if move.id == "auroraveil" else 1)
    elif move.category == "Status" and "heal" in move.flags:
        patients = matchups.my_active if move.target == "allies" else [user]
        value += HEALING * sum((min(move.heal or 0.5, 1 - patient.hp) for patient in patients), 0.0)
    return value * future


def stalling_value(matchups: Matchups) -> float:
    """What a turn is worth in which we only protect."""
    state = matchups.state
    gain = ("tailwind" in state.foe.conditions) - ("tailwind" in state.mine.conditions)
    if matchups.scene.trick_room:
        pairs = [(ours, foe) for ours in matchups.my_active for foe in matchups.foe_active]
        gain += (
            1 if 2 * sum((matchups.outspeeds(*pair) for pair in pairs), 0.0) < len(pairs) else -1
        )
    for sign, team in ((1, matchups.foe_active), (-1, matchups.my_active)):
        gain += sign * sum("perishsong" in f.mon.volatiles or f.mon.status == "tox" for f in team)
    return IDLE_TURN + STALLED_TURN * gain


def _menace(matchups: Matchups, foe: Fighter, stat: str | None = None) -> float:
    """The most damage that it threatens; with `stat`, only if its best attack uses that one."""
    threats = [matchups.threat(foe, mine) for mine in matchups.my_active]
    return max(
        (t.dealt for t in threats if t.attack and stat in (None, t.attack.attack_stat)), default=0
    )


def _harm(matchups: Matchups, move: Move, target: Fighter) -> float:
    value = 0.0
    if move.status == "slp" or move.id == "yawn":
        value += SLEEP * (0.4 + _menace(matchups, target)) * (0.5 if move.id == "yawn" else 1)
    elif move.status == "brn" and not target.mon.status:
        value += 0.1 + 0.6 * _menace(matchups, target, "atk")
    elif move.status or move.id in ("taunt", "encore", "disable", "leechseed"):
        value += DISRUPTION
    drops = {"atk": -1, "spa": -1} if move.id == "partingshot" else move.target_boosts
    if drops and target.ability in _PUNISHES_DROPS:
        return value - 2 * STAT_DROP
    if target.ability not in KEEPS_STATS:
        for stat in ("atk", "spa"):
            if stat in drops:
                value -= STAT_DROP * drops[stat] * _menace(matchups, target, stat)
    return value


def _boosts(matchups: Matchups, user: Fighter, move: Move) -> float:
    if not move.self_boosts:
        return 0.0
    stats_used = {attack.attack_stat for attack in matchups.attacks(user).values()}
    value = 0.0
    for stat, change in move.self_boosts.items():
        change = -change if user.ability == "contrary" else change
        room = 1 / (1 + max(0, user.boosts.get(stat, 0)))
        value += change * room * (1.0 if stat in stats_used else 0.15 if stat != "spe" else 0)
    # A gain is only as good as the chance to live and use it.
    danger = sum((matchups.threat(foe, user).dealt for foe in matchups.foe_active), 0.0)
    lasting = max(0.0, user.hp - 0.6 * danger) if value > 0 else 0.25
    return SELF_BOOST * value * lasting * move.effect_chance
