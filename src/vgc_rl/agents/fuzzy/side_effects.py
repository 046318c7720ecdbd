"""What a move is worth besides its damage, in units of one Pokémon's full HP."""

from typing import Final

from vgc_rl.rules.defence import SCREENS
from vgc_rl.rules.effects import Effect
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.hit import Hit
from vgc_rl.rules.matchups import Matchups
from vgc_rl.rules.speed_control import speed_gain
from vgc_rl.rules.stat_changes import stat_changes

SPEED_CONTROL: Final = 1.0
SLEEP: Final = 0.7
SCREEN: Final = 0.25
SELF_BOOST: Final = 0.25
STAT_DROP: Final = 0.25
HEALING: Final = 0.6
DISRUPTION: Final = 0.08
STALLED_TURN: Final = 0.2
IDLE_TURN: Final = -0.03


def side_effects(effect: Effect, hits: list[Hit]) -> float:
    """Returns the value of a move's non-damage effects. `hits` are those on foes that survive."""
    matchups, move = effect.matchups, effect.move
    # Lasting effects pay off only while there is a battle left to play.
    future = min(1.0, sum((foe.hp for foe in matchups.foes), 0.0) / 2.5)
    value = SPEED_CONTROL * speed_gain(effect, hits) + _boosts(effect)
    for hit in hits:
        value += move.effect_chance * _harm(matchups, hit)
    if move.data.side_condition in SCREENS:
        value += SCREEN * (1.6 if move.id == "auroraveil" else 1)
    value += HEALING * min(move.heal, 1 - effect.user.hp)
    if ally := matchups.ally(effect.user):
        value += HEALING * min(move.ally_heal, 1 - ally.hp)
    return value * future


def stalling_value(matchups: Matchups) -> float:
    """Returns the value of a turn in which we only protect."""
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
    """Returns the foe's highest damage to us; with `stat`, only from best attacks that use it."""
    threats = [matchups.threat(foe, mine) for mine in matchups.my_active]
    return max(
        (t.dealt for t in threats if t.attack and stat in (None, t.attack.attack_stat)), default=0
    )


def _harm(matchups: Matchups, hit: Hit) -> float:
    value, target = 0.0, hit.target
    if hit.status == "slp" or hit.volatile == "yawn":
        value += SLEEP * (0.4 + _menace(matchups, target)) * (1 if hit.status else 0.5)
    elif hit.status == "brn":
        value += 0.1 + 0.6 * _menace(matchups, target, "atk")
    elif hit.status or hit.volatile in ("taunt", "encore", "disable", "leechseed"):
        value += DISRUPTION
    for stat, change in hit.boosts.items():
        if change > 0:
            return value - 2 * STAT_DROP
        value -= STAT_DROP * change * _menace(matchups, target, stat)
    return value


def _boosts(effect: Effect) -> float:
    matchups, user, move = effect.matchups, effect.user, effect.move
    if not move.self_boosts:
        return 0.0
    stats_used = {each.attack_stat for each in matchups.moves(user).values() if each.is_attack}
    value = 0.0
    for stat, change in stat_changes(user, move.self_boosts).items():
        room = 1 / (1 + max(0, user.boosts.get(stat, 0)))
        value += min(change, 3) * room * (1.0 if stat in stats_used else 0.15 * (stat != "spe"))
    # A boost is worth only as much as the chance of surviving to use it.
    danger = sum((matchups.threat(foe, user).dealt for foe in matchups.foe_active), 0.0)
    lasting = max(0.0, user.hp - 0.6 * danger) if value > 0 else 0.25
    return SELF_BOOST * value * lasting * move.effect_chance
