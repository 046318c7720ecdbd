"""What each Pokémon would do this turn: ours for each option, the foes' by a guess."""

import math
from dataclasses import dataclass, field
from typing import Final

from vgc_rl.agents.fuzzy.effects import side_effects
from vgc_rl.agents.fuzzy.lineup import standing
from vgc_rl.battle.attack import SPREAD, Attack
from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.futility import is_futile
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.traits import accuracy_of, priority_of
from vgc_rl.showdown.dex import Move

KNOCK_OUT: Final = 0.45
"""What a knock-out is worth, on top of the HP."""
FUTILE: Final = -0.3
SWITCH_COST: Final = 0.25
SWITCH_GAIN: Final = 0.4
TERA_COST: Final = 0.2
MEGA_GAIN: Final = 0.3
FOE_FOCUS: Final = 4.0
"""How surely a foe is expected to pick its better target."""


@dataclass(slots=True, eq=False)
class Plan:
    place: int
    """0 and 1 are our slots, 2 and 3 the foes'."""
    fighter: Fighter | None
    """Who stands there once switches and gimmicks are done."""
    order: tuple[int, float] = (9, 0)
    move: Move | None = None
    attack: Attack | None = None
    targets: list[int] = field(default_factory=list)
    chance: float = 1.0
    """That it is chosen, and then that it works."""
    payoff: float = 0.0
    """Earned if it gets to act."""
    upfront: float = 0.0
    """Earned regardless."""


def our_plan(matchups: Matchups, slot: int, option: Option) -> Plan:
    if option.kind is Kind.PASS:
        return Plan(slot, None)
    if option.kind is Kind.SWITCH:
        return _switch(matchups, slot, option)
    user = matchups.user(slot, option.gimmick)
    plan = Plan(slot, user)
    if option.gimmick:
        plan.upfront = MEGA_GAIN if user.species.is_mega else -TERA_COST
    if move := matchups.state.dex.moves.get(option.move):
        plan.move, plan.order = (
            move,
            _order(matchups, user, priority_of(user.traits, move)),
        )
        if move.category == "Status":
            _plan_status_move(matchups, plan, user, move, matchups.target(option))
        else:
            _plan_attack(matchups, plan, option, user, matchups.attack(user, move))
    return plan


def _switch(matchups: Matchups, slot: int, option: Option) -> Plan:
    party, foes = matchups.state.mine.party, matchups.foe_active
    leaving, coming = matchups.fighters[party[slot]], matchups.fighters[party[option.members[0]]]
    gain = SWITCH_GAIN * (standing(matchups, coming, foes) - standing(matchups, leaving, foes))
    if leaving.mon.perish_count == 1:
        gain += leaving.hp + KNOCK_OUT
    elif "yawn" in leaving.mon.volatiles:
        gain += 0.3
    return Plan(slot, coming, upfront=gain - SWITCH_COST)


def _plan_status_move(
    matchups: Matchups, plan: Plan, user: Fighter, move: Move, target: Fighter | None
) -> None:
    harms_ally = target and target.side is user.side and move.target != "adjacentAlly"
    if harms_ally or is_futile(matchups.scene, user, move, target):
        plan.move, plan.upfront = None, plan.upfront + FUTILE
        return
    reached = matchups.foe_active if move.target in SPREAD else [target] if target else []
    foes = [fighter for fighter in reached if fighter.side is not user.side]
    plan.chance = accuracy_of(user.traits, move) * _ability_to_act(user)
    if move.protects:
        plan.chance /= 3**user.mon.protect_streak
    plan.targets = [2 + matchups.foe_slots.index(foe) for foe in foes]
    plan.payoff = side_effects(matchups, user, move, foes)


def _plan_attack(
    matchups: Matchups, plan: Plan, option: Option, user: Fighter, attack: Attack
) -> None:
    move = attack.move
    victims = matchups.victims(plan.place, option, attack)
    hits = {v: matchups.hit(attack, user, v) for v in victims if v.side is not user.side}
    foes = [victim for victim, hit in hits.items() if hit.dealt]
    if not foes:
        plan.upfront += FUTILE
    slots = [*matchups.my_slots, *matchups.foe_slots]
    plan.attack, plan.targets = attack, [slots.index(victim) for victim in victims]
    plan.chance = _reliability(attack, user)
    survivors = [foe for foe in foes if hits[foe].ko < 0.5]
    dealt = sum((hit.dealt for hit in hits.values()), 0.0)
    plan.payoff = side_effects(matchups, user, move, survivors) if foes else 0.0
    plan.payoff += 0.6 * (min(move.drain * dealt, 1 - user.hp) - move.recoil * dealt)
    if 0 < user.hp <= move.recoil * dealt:
        plan.payoff -= KNOCK_OUT * (1 - max(matchups.threat(foe, user).ko for foe in foes))
    if move.faints_user:
        plan.payoff -= user.hp + KNOCK_OUT
    elif "recharge" in move.flags and matchups.state.foe.remaining() > 1:
        plan.payoff -= 0.35


def foe_plans(matchups: Matchups) -> list[Plan]:
    """Each foe's best attack on each of ours, likelier the more it would achieve."""
    plans = []
    for slot, foe in enumerate(matchups.foe_slots):
        if foe is None:
            continue
        guesses = []
        for place, mine in enumerate(matchups.my_slots):
            if mine and (attack := matchups.threat(foe, mine).attack):
                targets = [0, 1] if attack.is_spread else [place]
                hits = [
                    matchups.hit(attack, foe, t) for p in targets if (t := matchups.my_slots[p])
                ]
                appeal = math.exp(
                    FOE_FOCUS * sum((hit.dealt + KNOCK_OUT * hit.ko for hit in hits), 0.0)
                )
                guesses.append((appeal, attack, targets))
        total = sum((appeal for appeal, _, _ in guesses), 0.0)
        for appeal, attack, targets in guesses:
            order, chance = (
                _order(matchups, foe, attack.priority),
                appeal / total * _reliability(attack, foe),
            )
            plans.append(Plan(2 + slot, foe, order, attack.move, attack, targets, chance))
    return plans


def _order(matchups: Matchups, fighter: Fighter, priority: int) -> tuple[int, float]:
    return priority, -fighter.speed if matchups.scene.trick_room else fighter.speed


def _ability_to_act(fighter: Fighter) -> float:
    if "mustrecharge" in fighter.mon.volatiles:
        return 0.0
    return {"slp": 0.3, "frz": 0.25, "par": 0.85}.get(fighter.mon.status, 1.0)


def _reliability(attack: Attack, user: Fighter) -> float:
    """The chance that it lands this turn."""
    move = attack.move
    chance = attack.accuracy * _ability_to_act(user)
    if "charge" in move.flags and not attack.skips_charging:
        return chance * 0.35
    if move.id in ("suckerpunch", "thunderclap"):
        return chance * 0.8
    return chance * (0.1 if move.id in ("upperhand", "lastresort", "focuspunch") else 1.0)
