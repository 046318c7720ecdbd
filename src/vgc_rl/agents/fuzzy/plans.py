"""What each Pokémon would do this turn: ours for each option, the foes' by a guess."""

import math
from dataclasses import dataclass, field
from typing import Final

from vgc_rl.agents.fuzzy.lineup import standing
from vgc_rl.agents.fuzzy.side_effects import side_effects
from vgc_rl.battle.choices import Kind, Option
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.effects import Effect, effect_of
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups

KNOCK_OUT: Final = 0.45
"""What a knock-out is worth, on top of the HP."""
FUTILE: Final = -0.3
SWITCH_COST: Final = 0.25
SWITCH_GAIN: Final = 0.4
TERA_COST: Final = 0.2
MEGA_GAIN: Final = 0.3
FOE_FOCUS: Final = 4.0
"""Inverse temperature of the softmax that predicts a foe's choice of target."""
SELDOM_WORKS: Final = {"suckerpunch": 0.8, "thunderclap": 0.8, "upperhand": 0.1, "focuspunch": 0.1}
"""Estimated success rates of moves that depend on what the foe does."""


@dataclass(slots=True, eq=False)
class Plan:
    place: int
    """0 and 1 are our slots, 2 and 3 the foes'."""
    fighter: Fighter | None
    """The Pokémon in that slot after switches and gimmicks."""
    order: tuple[float, float] = (9.0, 0.0)
    move: ActiveMove | None = None
    targets: list[int] = field(default_factory=list)
    chance: float = 1.0
    """The chance that the move is chosen and works."""
    payoff: float = 0.0
    """Score earned if the Pokémon gets to act."""
    upfront: float = 0.0
    """Score earned whether or not it acts."""


def our_plan(matchups: Matchups, slot: int, option: Option) -> Plan:
    usual = matchups.my_slots[slot]
    if option.kind is Kind.PASS or usual is None:
        return Plan(slot, None)
    if option.kind is Kind.SWITCH:
        return _switch(matchups, slot, option)
    plan = Plan(slot, matchups.variant(usual, option.gimmick))
    if option.gimmick:
        plan.upfront = MEGA_GAIN if usual.species.is_mega else -TERA_COST
    if effect := effect_of(matchups, usual, option):
        plan.move, plan.order, plan.chance = effect.move, effect.order, _reliability(effect)
        plan.targets = _places(effect)
        if effect.move.is_attack:
            _plan_attack(plan, effect)
        else:
            _plan_status_move(plan, effect)
    return plan


def _switch(matchups: Matchups, slot: int, option: Option) -> Plan:
    party, foes = matchups.state.mine.party, matchups.foe_active
    leaving, coming = matchups.fighters[party[slot]], matchups.fighters[party[option.members[0]]]
    gain = SWITCH_GAIN * (standing(matchups, coming, foes) - standing(matchups, leaving, foes))
    if leaving.mon.perish_count == 1:
        gain += leaving.hp + KNOCK_OUT
    elif "yawn" in leaving.mon.volatiles:
        gain += 0.3
    return Plan(slot, matchups.as_it_is(coming), upfront=gain - SWITCH_COST)


def _plan_status_move(plan: Plan, effect: Effect) -> None:
    on_foes = [hit for hit in effect.hits if hit.target.side is not effect.user.side]
    harms_ally = effect.hits and not on_foes and effect.move.reach != "adjacentAlly"
    if harms_ally or effect.failure:
        plan.move, plan.upfront = None, plan.upfront + FUTILE
    else:
        plan.payoff = side_effects(effect, on_foes)


def _plan_attack(plan: Plan, effect: Effect) -> None:
    matchups, user, move = effect.matchups, effect.user, effect.move
    hits = [hit for hit in effect.hits if hit.target.side is not user.side and hit.dealt]
    if not hits:
        plan.upfront += FUTILE
        return
    dealt = sum((hit.dealt for hit in hits), 0.0)
    plan.payoff = side_effects(effect, [hit for hit in hits if hit.ko < 0.5])
    plan.payoff += 0.6 * (min(move.data.drain * dealt, 1 - user.hp) - move.recoil * dealt)
    if 0 < user.hp <= move.recoil * dealt:
        plan.payoff -= KNOCK_OUT * (1 - max(matchups.threat(hit.target, user).ko for hit in hits))
    if move.data.faints_user:
        plan.payoff -= user.hp + KNOCK_OUT
    elif "recharge" in move.tags and matchups.state.foe.remaining() > 1:
        plan.payoff -= 0.35


def foe_plans(matchups: Matchups) -> list[Plan]:
    """Returns each foe's best attack on each of our Pokémon, with stronger ones likelier."""
    plans = []
    for slot, foe in enumerate(matchups.foe_slots):
        guesses: list[tuple[float, Effect]] = []
        for mine in matchups.my_active:
            if foe and (attack := matchups.threat(foe, mine).attack):
                effect = Effect(matchups, foe, attack, mine)
                hits = [hit for hit in effect.hits if hit.target.side is mine.side]
                gain = sum((hit.dealt + KNOCK_OUT * hit.ko for hit in hits), 0.0)
                guesses.append((math.exp(FOE_FOCUS * gain), effect))
        total = sum((appeal for appeal, _ in guesses), 0.0)
        for appeal, effect in guesses:
            targets = [place for place in _places(effect) if place < 2]
            chance = appeal / total * _reliability(effect)
            plans.append(Plan(2 + slot, foe, effect.order, effect.move, targets, chance))
    return plans


def _places(effect: Effect) -> list[int]:
    slots = [*effect.matchups.my_slots, *effect.matchups.foe_slots]
    return [slots.index(target) for target in effect.targets]


def _reliability(effect: Effect) -> float:
    """Returns the chance that the move lands this turn, discounted if it must charge first."""
    chance = effect.chance_to_act * (effect.protect_chance or effect.accuracy)
    return chance * (0.35 if effect.move.charges else SELDOM_WORKS.get(effect.move.id, 1.0))
