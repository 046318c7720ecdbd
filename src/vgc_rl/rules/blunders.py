"""Choices that are plainly wrong by what their player knew, whatever then came of them.

Training penalises these, so a choice that people make on purpose must never be one.
"""

from typing import Final

from vgc_rl.battle.choices import Choices, Kind, Option
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.defence import SCREEN_BREAKERS
from vgc_rl.rules.effects import Effect, OptionEffects
from vgc_rl.rules.failure import Failure
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.passive import SNOW, Passive
from vgc_rl.rules.stat_changes import boosts_when_hit
from vgc_rl.showdown.dex import Move

ALLY_HARM: Final = "ally_harm"
IMMUNITY: Final = "immunity"
MUST_FAIL: Final = "must_fail"
KINDS: Final = (ALLY_HARM, IMMUNITY, MUST_FAIL)

_MEANT_FOR_ALLIES: Final = ("beatup", "fling")


class Blunders:
    """Of one decision. `kinds` and `is_exposed` are by slot and option."""

    def __init__(self, choices: Choices, effects: OptionEffects) -> None:
        self.kinds = [[_kind(effect) for effect in slot] for slot in effects]
        """Empty for no blunder. `ALLY_HARM` holds only if the ally is exposed."""
        self.is_exposed = [
            [_is_exposed(option, effect) for option, effect in zip(options, slot, strict=True)]
            for options, slot in zip(choices.slots, effects, strict=True)
        ]

    def in_pair(self, first: int, second: int) -> list[str]:
        kinds = self.kinds[0][first], self.kinds[1][second]
        is_ally_exposed = self.is_exposed[1][second], self.is_exposed[0][first]
        both = zip(kinds, is_ally_exposed, strict=True)
        return [kind for kind, is_exposed in both if kind and (is_exposed or kind != ALLY_HARM)]


def _kind(effect: Effect | None) -> str:
    if effect is None:
        return ""
    if effect.failure is not None and _must_fail(effect):
        return MUST_FAIL
    user, ally = effect.user, None
    for hit in effect.hits:
        if hit.target.side is not user.side:
            return ""
        ally = hit.target
    if effect.failure not in (None, Failure.UNAFFECTED) or is_useful_on_ally(effect):
        return ""
    if (ally or effect.failure) and not _may_be_a_read(effect):
        return ALLY_HARM if ally else IMMUNITY
    return ""


def _is_exposed(option: Option, effect: Effect | None) -> bool:
    """Whether the Pokémon that takes this option would be hit by its ally."""
    return option.kind is not Kind.SWITCH and not (effect and effect.protect_chance)


def is_useful_on_ally(effect: Effect) -> bool:
    """Whether it reaches the ally, and players would want it to."""
    user, move = effect.user, effect.move
    for ally in effect.targets:
        if ally.side is not user.side:
            continue
        hit = effect.matchups.hit(move, user, ally)
        tags = ally.multipliers.tags(move.ally_strike)
        if boosts_when_hit(ally, tags) or ally.has("welcomes hits"):
            return True
        if not hit.works:
            return False
        if move.is_attack:
            is_sacrifice = hit.ko > 0 and not move.is_spread and user.side.remaining() > 2
            is_wanted = hit.heal > 0 or move.id in _MEANT_FOR_ALLIES or "ragefist" in ally.mon.pp
            if is_wanted or is_sacrifice or (ally.mon.status == "frz" and move.type == "Fire"):
                return True
        elif not (hit.status or hit.boosts or hit.volatile == "yawn"):
            return True
        wants_status = "status" in ability_named(ally.ability_id).when or "facade" in ally.mon.pp
        is_slowed = "spe" in hit.boosts and user.scene.trick_room
        is_raised = any(change > 0 for change in hit.boosts.values())
        return (
            move.data.switches_user or is_slowed or is_raised or bool(hit.status and wants_status)
        )
    return False


def _must_fail(effect: Effect) -> bool:
    if effect.failure not in (Failure.WEATHER, Failure.SCREEN_IS_UP):
        return effect.failure is Failure.CERTAIN
    state, move = effect.matchups.state, effect.move
    abilities: list[Passive] = []
    moves: list[Move] = []
    for fighter in effect.matchups.fighters.values():
        abilities += [ability_named(fighter.ability_id), ability_named(fighter.mon.ability)]
        moves += [state.dex.moves[name] for name in fighter.mon.pp]
    if not state.foe.open_sheet:
        return False
    if effect.failure is Failure.SCREEN_IS_UP:
        is_cleared = any("clears screens" in ability.flags for ability in abilities)
        return not is_cleared and SCREEN_BREAKERS.isdisjoint([each.id for each in moves])
    weathers = {state.weather} | {each.weather for each in abilities if each.weather}
    weathers |= {each.weather for each in moves if each.weather}
    return weathers == {move.data.weather} if move.data.weather else SNOW not in weathers


def _may_be_a_read(effect: Effect) -> bool:
    """Whether it punishes a switch or a gimmick of a foe that it now does nothing to."""
    matchups, user, move = effect.matchups, effect.user, effect.move
    foes = [target for target in effect.targets if target.side is not user.side]
    for foe in foes:
        has_gimmick = not foe.side.gimmick_used and (foe.uses_gimmick or bool(foe.mon.tera_type))
        other_forme = matchups.variant(foe, not foe.uses_gimmick) if has_gimmick else foe
        if matchups.hit(move, user, other_forme).works:
            return True
    return bool(foes) and any(_is_punished(effect, each) for each in matchups.foes)


def _is_punished(effect: Effect, foe: Fighter) -> bool:
    coming, move = effect.matchups.as_it_is(foe), effect.move
    if foe.is_active or not effect.matchups.hit(move, effect.user, coming).works:
        return False
    return not move.is_attack or "super effective" in coming.multipliers.tags(move.strike)
