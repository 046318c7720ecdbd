"""One record for each move that a Pokémon might use: its order, targets, failure and results.

The teacher, the encoder, the turn model's inputs and the blunder count all read it, and `verify`
checks it against Showdown.
"""

from typing import TypeAlias

from vgc_rl.battle.choices import Choices, Option
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.failure import Failure, own_failure
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.hit import Hit
from vgc_rl.rules.matchups import Matchups
from vgc_rl.rules.status import chance_to_act


class Effect:
    """What the move would do if it ran in the position of `matchups`."""

    def __init__(
        self,
        matchups: Matchups,
        user: Fighter,
        move: ActiveMove,
        aim: Fighter | None,
        is_at_ally: bool = False,
    ) -> None:
        """With no `aim`, a single-target move picks a foe, unless `is_at_ally` says that it was
        aimed at an empty ally slot."""
        self.matchups, self.user, self.move, self.aim = matchups, user, move, aim
        self.chance_to_act = chance_to_act(user.scene.dex, user.mon, move.data)
        self.protect_chance = 3.0**-user.mon.protect_streak if move.data.protects else 0.0
        self.targets = self._targets(is_at_ally)
        """The targets after redirection. Empty for a move on its user or on the field."""
        self.hits: list[Hit] = []
        """One `Hit` for each target that the move affects."""
        self.accuracy = min(1.0, move.accuracy)
        self.failure = own_failure(user, move)
        if self.failure is None and (move.is_single or move.is_spread):
            self._reach_targets()

    @property
    def order(self) -> tuple[float, float]:
        """A sort key for turn order: the highest moves first."""
        priority = self.move.priority - (0.1 if self.move.moves_last else 0.0)
        return priority, -self.user.speed if self.user.scene.trick_room else self.user.speed

    @property
    def failure_chance(self) -> float:
        """The chance that `failure` still applies when the move runs, if nobody switches."""
        if self.failure is None:
            return 0.0
        is_unhurt = self.failure is Failure.FULL_HP
        chance = 1.0
        if is_unhurt or self.failure is Failure.TARGET_HAS_NOT_MOVED:
            for other in self.matchups.rivals(self.user) if is_unhurt else self.targets:
                chance *= self.matchups.acts_first(self.user, self.move.priority, other)
        return chance

    def _targets(self, is_at_ally: bool) -> list[Fighter]:
        move, matchups = self.move, self.matchups
        rivals = matchups.rivals(self.user)
        if move.is_spread:
            ally = matchups.ally(self.user) if move.hits_ally else None
            return [*rivals, ally] if ally else rivals
        if not move.is_single:
            return []
        aim = self.aim or (rivals[0] if rivals and not is_at_ally else None)
        target = self._redirected(aim) if move.is_redirectable else aim
        return [target] if target else []

    def _redirected(self, aim: Fighter | None) -> Fighter | None:
        user, move = self.user, self.move
        if move.charges or not self.matchups.may_redirect:
            return aim
        rivals, drawing = self.matchups.rivals(user), None
        for rival in rivals:
            volatiles = rival.mon.volatiles
            if "followme" in volatiles or ("ragepowder" in volatiles and follows_powder(user)):
                return rival
        for other in (*rivals, self.matchups.ally(user)):
            is_drawing = other is not None and move.ability_of(other).draws == move.type
            if other and is_drawing and (drawing is None or other.speed > drawing.speed):
                drawing = other
        return drawing or aim

    def _reach_targets(self) -> None:
        for target in self.targets:
            hit = self.matchups.hit(self.move, self.user, target)
            if hit.works:
                self.hits.append(hit)
        if not self.targets:
            is_lonely = self.move.reach == "adjacentAlly"
            self.failure = Failure.CERTAIN if is_lonely else Failure.UNAFFECTED
        elif not self.hits:
            is_healing = self.matchups.hit(self.move, self.user, self.targets[0]).heal > 0
            self.failure = Failure.FULL_HP if is_healing else Failure.UNAFFECTED
        elif self.move.id in ("encore", "disable") and not self.targets[0].mon.last_move:
            self.failure, self.hits = Failure.TARGET_HAS_NOT_MOVED, []
        else:
            self.accuracy = self.hits[0].accuracy


OptionEffects: TypeAlias = list[list[Effect | None]]
"""Each option's effect, indexed by slot, then option. `None` if the option is not a move."""


def follows_powder(user: Fighter) -> bool:
    is_immune = "powder" in user.ability.takes or "powder" in user.item.takes
    return not is_immune and "Grass" not in user.types


def effect_of(matchups: Matchups, user: Fighter, option: Option) -> Effect | None:
    """Returns the option's effect, or `None` for a non-move. `user` is in `matchups.fighters`."""
    move = matchups.state.dex.moves.get(option.move)
    if move is None:
        return None
    user = matchups.variant(user, option.gimmick)
    aim = matchups.aim(option, user.side)
    return Effect(matchups, user, matchups.move(user, move), aim, option.target < 0)


def option_effects(matchups: Matchups, choices: Choices) -> OptionEffects:
    return [
        [effect_of(matchups, user, option) if user else None for option in options]
        for user, options in zip(matchups.my_slots, choices.slots, strict=True)
    ]
