"""What a move does to one Pokémon that it reaches."""

from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.damage import estimate
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.moves import COUNTERS
from vgc_rl.rules.passive import Boosts
from vgc_rl.rules.stat_changes import stat_changes
from vgc_rl.rules.status import is_immune, takes_status


# These are made in great numbers, and mypyc makes a plain class far quicker than a named tuple.
class Hit:
    def __init__(self, move: ActiveMove, user: Fighter, target: Fighter, spread: bool) -> None:
        self.target, self.accuracy = target, move.accuracy_at(target)
        self.most = self.dealt = self.ko = 0.0
        """Highest damage, mean damage and knock-out chance, as `estimate` returns them."""
        heals = move.id == "healpulse" or (move.id == "pollenpuff" and target.side is user.side)
        self.heal = 0.5 if heals else 0.0
        self.status = self.volatile = ""
        self.boosts: Boosts = {}
        """The target gets `status`, `volatile` and `boosts` with the move's `effect_chance`."""
        self.flinch = self.stops = 0.0
        """`stops` is the chance that the target loses its move to a flinch, sleep or Encore."""
        self.works = target.multipliers.of(move.strike_at(user, target)) > 0
        is_hidden = target.has_substitute and not move.ignores_substitute
        if not self.works:
            return
        if heals:
            self.works = target.hp < 1 and not is_hidden
        elif move.is_attack:
            self.most, self.dealt, self.ko = estimate(move, user, target, spread)
            self.works = self.most > 0 or move.id in COUNTERS
            if self.works and move.effect_chance and not is_hidden:
                self._add_side_effects(move, user, target)
        elif is_hidden:
            self.works = False
        elif move.data.status or move.data.volatile or move.target_boosts:
            self._add_side_effects(move, user, target)
            does_more = move.helps or move.data.switches_user or "heal" in move.tags
            self.works = bool(self.status or self.volatile or self.boosts or does_more)
        elif move.data.switches_target:
            self.works = target.side.remaining() > 2

    def _add_side_effects(self, move: ActiveMove, user: Fighter, target: Fighter) -> None:
        status, volatile, ability = move.data.status, move.data.volatile, move.ability_of(target)
        if not (status or volatile or move.target_boosts):
            return
        if move.data.has_secondary and is_immune(target, ability, "secondary"):
            return
        if status and takes_status(target, ability, status):
            self.status, self.stops = status, move.effect_chance if status == "slp" else 0.0
        if move.target_boosts:
            self.boosts = stat_changes(target, move.target_boosts, user, ability)
        if not volatile or volatile in target.mon.volatiles or is_immune(target, ability, volatile):
            return
        if volatile == "flinch":
            self.flinch = self.stops = move.effect_chance
        elif volatile != "yawn" or takes_status(target, ability, "slp"):
            self.volatile, self.stops = volatile, float(volatile == "encore")
