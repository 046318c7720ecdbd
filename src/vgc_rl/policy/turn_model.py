"""Plays a turn in expectation, for many pairs of ours against many replies.

It combines the four slots' plans, whose figures come from `rules/`. It covers order, damage,
knock-outs, flinches, Protect, Wide Guard, redirection, Helping Hand, Tailwind, Sucker Punch,
recoil, healing, Intimidate and changes of weather. It has no weights, and is far rougher than
Showdown. It is compiled, and runs on the CPU whatever the device.

Every quantity is `Lanes`, with a lane for each reply. Our slots are 0 and 1 and the foe's are 2 and
3, so a slot's ally is `slot ^ 1`.
"""

from typing import Any, TypeAlias

import numpy as np

from vgc_rl.encoder.columns import OTHER_WEATHERS, PLAN, PLAN_PLACES
from vgc_rl.encoder.tokens import TEAM, TOKENS
from vgc_rl.kernels import Floats, Indices, inlined, kernel
from vgc_rl.kernels.lanes import LANES, Lanes, in_lanes, store, zeros
from vgc_rl.rules.damage import ROLL_SPREAD

SLOTS = 4
OUTCOMES = 4
"""Outcomes per slot: the chance that its move lands, the chance that it lands and the user
survives, the HP that it loses, and the chance that it faints."""
SPEED_CERTAINTY = 4.0
"""The chance of moving first rises by this for each unit of log speed."""
PRIORITY_STEP = 32.0
MAX_DAMAGE_FRACTION = 0.95
"""The most of its HP that a survivor is taken to have lost to the foe."""

_SERIES = {
    "aim": ("aim_0", (2,)),
    "stops": ("stops_0", (2,)),
    "speed_in": ("speed_in_1", (OTHER_WEATHERS,)),
    "accuracy_in": ("accuracy_in_1", (OTHER_WEATHERS,)),
    "hits": ("hits_0", (TOKENS,)),
    "hits_in": ("hits_0_in_1", (OTHER_WEATHERS, TEAM)),
}
"""The numbered columns of a plan: the first one's name, and their shape."""
_FIELDS = {name: (name, ()) for name in PLAN if not name[-1].isdigit()} | _SERIES
_PLAN = np.dtype(
    {
        "names": list(_FIELDS),
        "formats": [("f4", (*shape, LANES)) for _, shape in _FIELDS.values()],
        "offsets": [4 * LANES * PLAN_PLACES[first] for first, _ in _FIELDS.values()],
    }
)
_SLOT = np.dtype(
    [
        ("pace", "f4", LANES),  # Priority and speed combined. The highest moves first.
        ("accuracy", "f4", LANES),
        ("per_hp", "f4", LANES),  # Converts a share of max HP to a share of current HP.
        ("healing", "f4", LANES),
        ("both_knock_out", "f4", LANES),  # Added to the knock-out chance if both attacks land.
        ("acts", "f4", LANES),
    ]
)
_ATTACK = np.dtype(
    [
        ("first", "f4", LANES),  # The chance that the user moves before the target.
        ("share", "f4", LANES),  # The damage, as a share of the target's current HP.
        ("healed", "f4", LANES),  # What the target heals before the hit, in the same unit.
        ("knocks_out", "f4", LANES),
        ("open", "f4", LANES),  # The chance that it hits, if it is aimed there.
        ("stops", "f4", LANES),  # The chance that a hit costs the target its move, as by a flinch.
        ("aim", "f4", LANES),
        ("lands", "f4", LANES),
    ]
)

Records: TypeAlias = Any
"""Structured arrays. `plans` and `slots` are indexed by slot, and `attacks` by [user, target],
where only opposing targets are filled in."""


def play_turns(our_plans: Floats, pairs: Indices, their_plans: Floats, replies: Indices) -> Floats:
    """Outcomes [batch, pairs, SLOTS, OUTCOMES, replies], for at most `LANES` replies.

    `pairs` and `replies` [batch, count, slot] are rows of the plans [rows, columns]. A pair that
    is padding has -1, and its outcomes mean nothing.
    """
    if replies.shape[1] > LANES:
        raise ValueError(f"The turn model takes at most {LANES} replies.")
    columns = np.zeros((SLOTS, len(PLAN), LANES), np.float32)
    plans = columns.reshape(-1).view(_PLAN)
    records = plans, np.zeros(SLOTS, _SLOT), np.zeros((SLOTS, SLOTS), _ATTACK)
    outcomes = _play_turns(our_plans, pairs, their_plans, replies, columns, records, ROLL_SPREAD)
    return outcomes[..., : replies.shape[1]]


@kernel
def _play_turns(
    ours: Floats,
    pairs: Indices,
    theirs: Floats,
    replies: Indices,
    columns: Floats,
    records: Records,
    roll_spread: float,
) -> Floats:
    """`columns` and `records[0]`, the plans, are two views of the same memory."""
    plans, slots, attacks = in_lanes(records[0]), in_lanes(records[1]), in_lanes(records[2])
    outcomes = np.zeros((len(pairs), pairs.shape[1], SLOTS, OUTCOMES, LANES), np.float32)
    for row in range(len(pairs)):
        for reply, slot in np.ndindex(replies.shape[1:]):
            if replies[row, reply, slot] >= 0:
                for column in range(theirs.shape[1]):
                    columns[2 + slot, column, reply] = theirs[replies[row, reply, slot], column]
        for pair in range(pairs.shape[1]):
            if pairs[row, pair, 0] < 0:
                continue
            for slot in range(2):
                for column in range(ours.shape[1]):
                    store(columns, (slot, column, 0), ours[pairs[row, pair, slot], column])
            _play(plans, slots, attacks, roll_spread)
            for slot in range(SLOTS):
                for kind, outcome in enumerate(_outcomes(plans, slots, attacks, slot)):
                    store(outcomes, (row, pair, slot, kind, 0), outcome)
    return outcomes


@inlined
def _play(plans: Records, slots: Records, attacks: Records, roll_spread: float) -> None:
    weather = _weather(plans)
    for slot in range(SLOTS):
        _prepare(plans, slots, slot, weather)
    for target in range(SLOTS):
        _attack(plans, slots, attacks, target, weather, roll_spread)
    for first_user in (0, 2):
        _redirect(plans, attacks, first_user)
    for target in range(SLOTS):
        slots[target].acts = _chance_to_act(plans, slots, attacks, target)
    for user in range(SLOTS):
        _land(plans, slots, attacks, user)


@inlined
def _weather(plans: Records) -> Lanes:
    """Returns the weather that is set last in the turn."""
    weather, order = plans[0].weather, plans[0].weather_order
    for slot in range(1, SLOTS):
        stays = order > plans[slot].weather_order
        weather = stays * weather + (1 - stays) * plans[slot].weather
        order = max(order, plans[slot].weather_order)
    return weather


@inlined
def _prepare(plans: Records, slots: Records, slot: int, weather: Lanes) -> None:
    plan, ally, own = plans[slot], plans[slot ^ 1], slots[slot]
    speed, own.accuracy = plan.speed + ally.ally_speed, plan.accuracy
    for other in range(len(plan.speed_in)):
        speed += (weather == other + 1) * plan.speed_in[other]
        own.accuracy += (weather == other + 1) * plan.accuracy_in[other]
    own.pace = SPEED_CERTAINTY * speed + PRIORITY_STEP * plan.priority
    own.per_hp = 1 / max(plan.hp, 0.01)
    own.healing = min(plan.heal + ally.ally_heal, 1 - plan.hp)


@inlined
def _attack(
    plans: Records,
    slots: Records,
    attacks: Records,
    target: int,
    weather: Lanes,
    roll_spread: float,
) -> None:
    """Computes what each of the target's two foes would do to it, if that foe aimed at it."""
    victim, partner, state = plans[target], plans[target ^ 1], slots[target]
    for user in _foes(target):
        plan, ally, attack = plans[user], plans[user ^ 1], attacks[user, target]
        attack.first = _first(slots[user].pace, state.pace)
        intimidation = 1 + plan.if_intimidated * (victim.intimidates + partner.intimidates)
        share = _share(plan, victim, target)
        for other in range(len(plan.hits_in)):
            change = _for_occupant(plan.hits_in[other], 0, victim, target)
            share += (weather == other + 1) * change
        attack.share = share * (1 + ally.helps / 2) * intimidation
        attack.healed = state.healing * state.per_hp * (1 - attack.first)
        attack.knocks_out = _knock_out_chance(attack.share - attack.healed, roll_spread)
        guarded = plan.spread * max(victim.wide_guard, partner.wide_guard)
        blocked = (1 - plan.through_protection) * victim.protects
        is_ready = 1 - plan.needs_attack * (1 - victim.attacks * attack.first)
        attack.open = slots[user].accuracy * (1 - guarded) * (1 - blocked) * is_ready
        attack.open *= 1 - _draws(ally, plan)
        attack.aim, attack.stops = plan.aim[target & 1], plan.stops[target & 1]
    left, right = _attacks_on(attacks, target)
    healed = max(left.healed, right.healed) + victim.half_hp_heal * state.per_hp
    together = _knock_out_chance(left.share + right.share - healed, roll_spread)
    together = max(together, max(left.knocks_out, right.knocks_out))
    state.both_knock_out = together - left.knocks_out - right.knocks_out


@inlined
def _redirect(plans: Records, attacks: Records, first_user: int) -> None:
    """Redirects one side's attacks: by the foes' abilities, then by Follow Me and Rage Powder."""
    users, (left, right) = (first_user, first_user + 1), _foes(first_user)
    for user in users:
        to_left, to_right = _draws(plans[left], plans[user]), _draws(plans[right], plans[user])
        _move_aim(attacks[user, left], attacks[user, right], to_left, to_right)
    left_redirects, right_redirects = plans[left].redirects, plans[right].redirects
    for user in users:  # A foe that is made to flinch first does not redirect.
        at_left, at_right = attacks[user, left], attacks[user, right]
        left_redirects *= 1 - at_left.aim * at_left.stops * at_left.first
        right_redirects *= 1 - at_right.aim * at_right.stops * at_right.first
    for user in users:
        plan, at_left, at_right = plans[user], attacks[user, left], attacks[user, right]
        to_left = left_redirects * _follows(plan, plans[left]) * (1 - at_left.first)
        to_right = right_redirects * _follows(plan, plans[right]) * (1 - at_right.first)
        _move_aim(at_left, at_right, to_left, to_right)


@inlined
def _chance_to_act(plans: Records, slots: Records, attacks: Records, target: int) -> Lanes:
    """Returns the chance that the target gets to move, without fainting or flinching first.

    Among four Pokémon, a chain of one stopping the next can be three long. The target is left out
    of its own chain, or two Pokémon that may each strike first would count each other twice.
    """
    partner, (left, right) = target ^ 1, _foes(target)
    left_early = _unhindered(plans, attacks, left, partner) * _early(attacks[left, target])
    right_early = _unhindered(plans, attacks, right, partner) * _early(attacks[right, target])
    one, other = _attacks_on(attacks, target)
    faints = _faints(slots[target], one, other, left_early, right_early)
    unflinched = (1 - left_early * one.stops) * (1 - right_early * other.stops)
    return plans[target].able * (1 - faints) * unflinched


@inlined
def _unhindered(plans: Records, attacks: Records, user: int, foe: int) -> Lanes:
    """The chance that the user can move and that this foe has not stopped it first."""
    ally = user ^ 1
    foe_acts = plans[foe].able * (1 - plans[ally].able * _halts(attacks[ally, foe]))
    return plans[user].able * (1 - foe_acts * _halts(attacks[foe, user]))


@inlined
def _land(plans: Records, slots: Records, attacks: Records, user: int) -> None:
    """Sets each attack's chance to land. A move retargets if the ally knocks out its target."""
    own, ally = slots[user], slots[user ^ 1]
    is_later = plans[user].single * _first(ally.pace, own.pace)
    for target in _foes(user):
        attack, allys = attacks[user, target], attacks[user ^ 1, target ^ 1]
        is_gone = ally.acts * allys.aim * allys.open * allys.knocks_out
        turned = attacks[user, target ^ 1].aim * is_gone * is_later
        attack.lands = own.acts * (attack.aim + turned) * attack.open


@inlined
def _outcomes(
    plans: Records, slots: Records, attacks: Records, slot: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    plan, own, ally = plans[slot], slots[slot], slots[slot ^ 1]
    lands = max(attacks[slot, _foes(slot)[0]].lands, attacks[slot, _foes(slot)[1]].lands)
    struck = self_damage = zeros()
    for foe in _foes(slot):
        given, taken, victim = attacks[slot, foe], attacks[foe, slot], plans[foe]
        recoil = min(given.share, 1.0) * victim.hp * plan.recoil  # Below 0 if it drains.
        self_damage += given.lands * (recoil + plan.contact * victim.contact_damage)
        spared = taken.lands * (1 - taken.knocks_out)
        struck += spared / max(1 - taken.lands + spared, 0.01) * taken.share
    lands += own.acts * own.accuracy * (1 - max(plan.aim[0], plan.aim[1]))
    from_ally = ally.acts * ally.accuracy * min(_share(plans[slot ^ 1], plan, slot), 2.0)
    struck = min(struck, MAX_DAMAGE_FRACTION) + from_ally * (1 - plan.protects)
    left = plan.hp * (1 - struck) + own.healing - self_damage - lands * plan.hp_cost
    left += plan.residual + plan.half_hp_heal * (left > 0) * (left < 0.5)
    one, other = _attacks_on(attacks, slot)
    lives = 1 - _faints(own, one, other, one.lands, other.lands)
    lives *= _chance(left * own.per_hp / (1 - MAX_DAMAGE_FRACTION))
    return lands, lands * lives, plan.hp - lives * _chance(left), (plan.hp > 0) - lives


@inlined
def _foes(slot: int) -> tuple[int, int]:
    return (2, 3) if slot < 2 else (0, 1)


@inlined
def _attacks_on(attacks: Records, target: int) -> tuple[Records, Records]:
    left, right = _foes(target)
    return attacks[left, target], attacks[right, target]


@inlined
def _share(plan: Records, victim: Records, slot: int) -> Lanes:
    """Returns the share of its HP that the slot's occupant would lose, in the expected weather."""
    return _for_occupant(plan.hits, TEAM * (slot >> 1), victim, slot)


@inlined
def _for_occupant(by_member: Records, start: int, victim: Records, slot: int) -> Lanes:
    """Returns the entry for the slot's occupant, or 0 if none. Its team begins at index `start`."""
    member, found = victim.occupant - TEAM * (slot >> 1), zeros()
    for each in range(TEAM):
        found += (member == each) * by_member[start + each]
    return found


@inlined
def _draws(holder: Records, plan: Records) -> Lanes:
    """Whether the holder's ability redirects the move, as Lightning Rod does. Type 0 means none."""
    return (holder.draws > 0) * (holder.draws == plan.drawn_as)


@inlined
def _follows(plan: Records, redirector: Records) -> Lanes:
    return plan.single - plan.ignores_powder * redirector.powder


@inlined
def _move_aim(at_left: Records, at_right: Records, to_left: Lanes, to_right: Lanes) -> None:
    moved = at_right.aim * to_left - at_left.aim * to_right
    at_left.aim += moved
    at_right.aim -= moved


@inlined
def _early(attack: Records) -> Lanes:
    return attack.aim * attack.open * attack.first


@inlined
def _halts(attack: Records) -> Lanes:
    """The chance that the attack stops its target from moving, given that its user moves."""
    return _early(attack) * (attack.knocks_out + (1 - attack.knocks_out) * attack.stops)


@inlined
def _faints(
    target: Records, one: Records, other: Records, one_lands: Lanes, other_lands: Lanes
) -> Lanes:
    alone = one_lands * one.knocks_out + other_lands * other.knocks_out
    return alone + one_lands * other_lands * target.both_knock_out


@inlined
def _first(pace: Lanes, other: Lanes) -> Lanes:
    return _chance(0.5 + pace - other)


@inlined
def _knock_out_chance(share: Lanes, roll_spread: float) -> Lanes:
    return _chance(0.5 + (share - 1) / roll_spread)


@inlined
def _chance(value: Lanes) -> Lanes:
    return min(max(value, 0.0), 1.0)
