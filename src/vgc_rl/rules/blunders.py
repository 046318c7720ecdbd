"""Choices that are plainly wrong given what the player knew, whatever the outcome.

Training penalises these, so a choice that people make on purpose must never count as a blunder.
"""

from typing import Final

from vgc_rl.battle.choices import Choices, Kind, Option
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.defence import SCREEN_BREAKERS
from vgc_rl.rules.effects import Effect, OptionEffects
from vgc_rl.rules.failure import Failure
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.passive import SNOW, Boosts, Passive
from vgc_rl.rules.stat_changes import boosts_when_hit
from vgc_rl.showdown.dex import Move

ALLY_HARM: Final = "ally_harm"
IMMUNITY: Final = "immunity"
MUST_FAIL: Final = "must_fail"
KINDS: Final = (ALLY_HARM, IMMUNITY, MUST_FAIL)

_MEANT_FOR_ALLIES: Final = ("beatup", "fling")


class Blunders:
    """The blunders in one decision. `kinds` and `is_exposed` are indexed by slot, then option."""

    def __init__(self, choices: Choices, effects: OptionEffects) -> None:
        self.kinds = [[_kind(effect) for effect in slot] for slot in effects]
        """Each option's blunder kind, or empty. `ALLY_HARM` counts only if the ally is exposed."""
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
    if effect.failure not in (None, Failure.UNAFFECTED):
        return ""
    for hit in effect.hits:
        if hit.target.side is not effect.user.side:
            return ""
    if not (effect.hits or effect.failure) or is_useful_on_ally(effect) or _may_be_a_read(effect):
        return ""
    is_at_ally = len(effect.targets) == 1 and effect.targets[0].side is effect.user.side
    return ALLY_HARM if effect.hits or is_at_ally else IMMUNITY


def _is_exposed(option: Option, effect: Effect | None) -> bool:
    """Whether the Pokémon that takes this option would be hit by its ally."""
    return option.kind is not Kind.SWITCH and not (effect and effect.protect_chance)


def is_useful_on_ally(effect: Effect) -> bool:
    """Whether the move targets the user's ally in a way that players may intend."""
    for ally in effect.targets:
        if ally.side is effect.user.side:
            return _helps(effect, ally) or _helps(effect, _other_forme(effect, ally))
    return False


def _helps(effect: Effect, ally: Fighter) -> bool:
    user, move = effect.user, effect.move
    hit = effect.matchups.hit(move, user, ally)
    if boosts_when_hit(ally, ally.multipliers.tags(move.ally_strike)) or ally.has("welcomes hits"):
        return True
    if not hit.works:
        return False
    if move.is_attack:
        # A knock-out brings the next Pokémon in without costing it a turn.
        is_sacrifice = hit.ko > 0 and not move.is_spread and user.side.remaining() > 2
        is_wanted = hit.heal > 0 or move.id in _MEANT_FOR_ALLIES or "ragefist" in ally.mon.pp
        thaws = ally.mon.status == "frz" and move.type == "Fire"
        boosts_user = move.effect_chance == 1 and _is_gain(move.self_boosts)
        if is_sacrifice or is_wanted or thaws or boosts_user:
            return True
    elif not (hit.status or hit.boosts or hit.volatile == "yawn"):
        return True
    if hit.status and ("status" in ability_named(ally.ability_id).when or "facade" in ally.mon.pp):
        return True
    is_slowed = "spe" in hit.boosts and user.scene.trick_room
    return move.data.switches_user or is_slowed or _is_gain(hit.boosts)


def _is_gain(boosts: Boosts) -> bool:
    return bool(boosts) and max(boosts.values()) > 0


def _other_forme(effect: Effect, fighter: Fighter) -> Fighter:
    """Returns `fighter` with its expected gimmick use reversed, if it has a gimmick to use."""
    has_gimmick = fighter.uses_gimmick or bool(fighter.mon.tera_type)
    if fighter.side.gimmick_used or not has_gimmick:
        return fighter
    return effect.matchups.variant(fighter, not fighter.uses_gimmick)


def _must_fail(effect: Effect) -> bool:
    if effect.failure not in (Failure.WEATHER, Failure.SCREEN_IS_UP):
        return effect.failure is Failure.CERTAIN
    state, move = effect.matchups.state, effect.move
    if not state.foe.open_sheet:
        return False
    abilities: list[Passive] = []
    moves: list[Move] = []
    for fighter in effect.matchups.fighters.values():
        abilities += [ability_named(fighter.ability_id), ability_named(fighter.mon.ability)]
        moves += [state.dex.moves[name] for name in fighter.mon.pp]
    if effect.failure is Failure.SCREEN_IS_UP:
        is_cleared = any("clears screens" in ability.flags for ability in abilities)
        return not is_cleared and SCREEN_BREAKERS.isdisjoint([each.id for each in moves])
    weathers = {state.weather} | {each.weather for each in abilities if each.weather}
    weathers |= {each.weather for each in moves if each.weather}
    return weathers == {move.data.weather} if move.data.weather else SNOW not in weathers


def _may_be_a_read(effect: Effect) -> bool:
    """Whether a switch or a gimmick could make the move affect a foe that is now immune to it."""
    matchups, user, move = effect.matchups, effect.user, effect.move
    foes = [target for target in effect.targets if target.side is not user.side]
    if any(matchups.hit(move, user, _other_forme(effect, foe)).works for foe in foes):
        return True
    terrains = {each.terrain for each in matchups.mine}
    needs_terrain = move.priority > 0 or not move.is_attack or not move.power
    if foes and needs_terrain and len(terrains) > 1:  # One of ours would set another terrain.
        return True
    return bool(foes) and any(_is_punished(effect, each) for each in matchups.foes)


def _is_punished(effect: Effect, foe: Fighter) -> bool:
    coming, move = effect.matchups.as_it_is(foe), effect.move
    if foe.is_active or not effect.matchups.hit(move, effect.user, coming).works:
        return False
    return not move.is_attack or "super effective" in coming.multipliers.tags(move.strike)
