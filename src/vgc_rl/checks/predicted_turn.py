"""Plays a turn by our rules, from the position before it and both sides' true sets and choices.

It gets each move's `Effect` from `rules/` and applies it, so its only own logic is how the moves of
one turn interact: Protect, flinches, Sucker Punch and Encore. From Showdown's lines it reads
misses, HP, statuses, chance effects, items that are used up or moved, and mid-turn switch-ins.
"""

from collections.abc import Iterable

from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.battle.tracker import track
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.defence import SCREEN_BREAKERS, SCREENS
from vgc_rl.rules.effects import Effect, effect_of
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.hit import Hit
from vgc_rl.rules.matchups import Matchups
from vgc_rl.rules.passive import Boosts
from vgc_rl.rules.scene import Scene
from vgc_rl.rules.stat_changes import boosts_when_hit, clamped, intimidated, stat_changes
from vgc_rl.rules.status import is_forbidden

_BY_DICE = "-damage -heal -sethp faint -status -curestatus -item -enditem swap switch drag".split()
_BY_CHANCE = ("-boost", "-unboost", "-start")


class PredictedTurn:
    def __init__(
        self, state: BattleState, options: dict[Pokemon, Option], been_out: set[Pokemon]
    ) -> None:
        """Applies the switches and gimmicks to `state` in place. Both sides must be known in it."""
        self.state, self._been_out = state, been_out
        self.pending = {mon: each for mon, each in options.items() if each.move in state.dex.moves}
        """The moves that are yet to run."""
        self.flinch_chances: dict[Pokemon, float] = {}
        self.random_aims: set[Pokemon] = set()
        self._guards: set[tuple[Side, str]] = set()
        self._seeded: set[Pokemon] = set()
        self._refresh()
        in_order = sorted(options, key=Scene(state).entry_order)
        for mon in in_order:
            if options[mon].kind is Kind.SWITCH:
                self._switch(mon, options[mon])
        for mon in in_order:
            if options[mon].gimmick:
                self._use_gimmick(mon)

    def next_effects(self) -> dict[Pokemon, Effect]:
        """Returns the effect of each move that is yet to run, if it ran now."""
        fighters, effects = self.matchups.fighters, {}
        for mon, option in self.pending.items():
            if mon in fighters and fighters[mon].is_active:
                effect = effect_of(self.matchups, fighters[mon], option._replace(gimmick=False))
                assert effect
                effects[mon] = effect
        return effects

    def start(self, chosen: Effect, lines: list[str]) -> Effect:
        """Returns the effect of the move that runs, after any waking, thawing or Encore."""
        mon = chosen.user.mon
        if mon.status in ("slp", "frz") and any("|-curestatus|" in line for line in lines[:2]):
            mon.status = ""
            self._refresh()
        self._follow_encore(mon)
        effect = self.next_effects()[mon]
        del self.pending[mon]
        return effect

    def is_stopped(self, effect: Effect) -> bool:
        mon = effect.user.mon
        return self.flinch_chances.get(mon) == 1 or is_forbidden(mon, effect.move.data)

    def succeeds(self, effect: Effect, others: dict[Pokemon, Effect]) -> bool:
        """Whether the move succeeds, barring a miss. `others` are the moves yet to run."""
        move = effect.move
        if move.needs:
            reply = others.get(effect.targets[0].mon) if effect.targets else None
            if not (reply and reply.move.is_attack and move.needs in reply.move.strike.tags):
                return False
        if (move.data.protects or move.guards) and not others:
            return False
        if move.helps and effect.targets and effect.targets[0].mon.acted_turn == self.state.turn:
            return False
        return not effect.failure and bool(self.landing(effect) or not effect.targets)

    def landing(self, effect: Effect) -> list[Hit]:
        return [hit for hit in effect.hits if self.share_through(effect, hit.target)]

    def share_through(self, effect: Effect, target: Fighter) -> float:
        """Returns the share of damage that passes the target's Protect or its side's guard."""
        tags = effect.move.tags | effect.move.strike.tags
        is_guarded = any(side is target.side and tag in tags for side, tag in self._guards)
        is_shielded = is_guarded or "protect" in target.mon.volatiles
        return effect.move.through_protection if is_shielded else 1.0

    def apply(self, effect: Effect | None, hits: dict[Hit, int], lines: Iterable[str]) -> None:
        """Applies a successful move's `effect`, and the random outcomes in `lines`.

        `hits` gives the number of times that each hit struck.
        """
        is_by_chance = bool(effect and effect.move.effect_chance < 1)
        if effect:
            self.state.mover, self.state.move = effect.user.mon, effect.move.id
            self._apply_to_user(effect, is_by_chance)
            for hit, count in hits.items():
                self._apply_hit(effect, hit, count, is_by_chance)
        for line in lines:
            _, kind, *args = line.split("|")
            if kind in _BY_DICE or (is_by_chance and kind in _BY_CHANCE):
                track(self.state, [line])
            if kind in ("switch", "drag"):
                self._enter(self.state.find(args[0]))
        if effect and not is_by_chance:
            for hit in hits:
                if not hit.target.mon.hp:
                    self._boost(effect.user.mon, effect.user.ability.after_knock_out)
        self._refresh()

    def note_action(self, effect: Effect) -> None:
        """Records that a move ran, whether or not it succeeded."""
        mon, move = effect.user.mon, effect.move
        mon.has_acted, mon.acted_turn, mon.last_move = True, self.state.turn, move.id
        mon.volatiles.pop("twoturnmove", None)
        if move.boosts_first:
            self._boost(mon, {"spa": 1})
        if move.charges:
            mon.volatiles["twoturnmove"] = self.state.turn
        for target in effect.targets if move.is_attack or effect.failure else ():
            if not self.matchups.hit(move, effect.user, target).works:  # It may absorb the move.
                gains = move.ability_of(target).when_hit.get(move.type, {})
                self._boost(target.mon, gains if self.share_through(effect, target) else {})

    def _refresh(self) -> None:
        self.matchups = Matchups(self.state, expects_megas=False)
        for fighter in self.matchups.my_active + self.matchups.foe_active:
            if fighter.item.entry_boosts and fighter.mon not in self._seeded:
                self._seeded.add(fighter.mon)
                self._boost(fighter.mon, fighter.item.entry_boosts)
                return self._refresh()

    def _boost(self, mon: Pokemon, changes: Boosts) -> None:
        for stat, change in changes.items():
            mon.boosts[stat] = clamped(mon.boosts.get(stat, 0) + change)

    def _switch(self, leaving: Pokemon, option: Option) -> None:
        side = self.matchups.fighters[leaving].side
        coming = side.party[option.members[0]]
        self._become(self.matchups.fighters[coming])
        side.active[side.active.index(leaving)] = coming
        leaving.leave_field()
        self._enter(coming)

    def _use_gimmick(self, mon: Pokemon) -> None:
        after = self.matchups.variant(self.matchups.fighters[mon], True)
        is_new_forme = after.species is not mon.species
        self._become(after)
        if is_new_forme:
            self._enter(mon)
        self._refresh()

    def _become(self, fighter: Fighter) -> None:
        mon = fighter.mon
        mon.boosts, mon.terastallized = fighter.boosts, bool(fighter.tera_type)
        if fighter.species is not mon.species:
            mon.take_forme(fighter.species)
            mon.stats, mon.ability = fighter.stats, fighter.ability_id

    def _enter(self, mon: Pokemon) -> None:
        state, matchups = self.state, Matchups(self.state, expects_megas=False)
        if fighter := matchups.fighters.get(mon):
            ability = ability_named(fighter.ability_id)
            state.weather = ability.weather or state.weather
            state.terrain = ability.terrain or state.terrain
            if fighter.has("clears field"):
                state.weather = state.terrain = ""
            mon.paradox_stat = fighter.paradox_stat
            self._boost(mon, {} if mon in self._been_out else ability.entry_boosts)
            for rival in matchups.rivals(fighter) if ability.intimidates else ():
                self._boost(rival.mon, intimidated(rival, fighter))
        self._refresh()

    def _apply_to_user(self, effect: Effect, is_by_chance: bool) -> None:
        state, user, move = self.state, effect.user, effect.move
        if not is_by_chance:
            self._boost(user.mon, stat_changes(user, move.self_boosts))
        if move.reach == "allies" and (ally := self.matchups.ally(user)):
            self._boost(ally.mon, stat_changes(ally, move.self_boosts))
        if move.data.target == "self" and move.data.volatile:
            user.mon.volatiles["protect" if move.protects else move.data.volatile] = state.turn
        if move.data.self_volatile:
            user.mon.volatiles[move.data.self_volatile] = state.turn
        if move.guards:
            self._guards.add((user.side, move.guards))
        elif move.reach == "allySide":
            user.side.conditions[move.data.side_condition] = 1
        field_effect = move.data.field_effect
        if move.data.weather:
            state.weather = field_effect
        elif field_effect.endswith("terrain"):
            state.terrain = field_effect
        elif field_effect and state.turns_left.pop(field_effect, None) is None:
            state.turns_left[field_effect] = 1

    def _apply_hit(self, effect: Effect, hit: Hit, count: int, is_by_chance: bool) -> None:
        move, target, mon = effect.move, hit.target, hit.target.mon
        self.flinch_chances[mon] = max(hit.flinch, self.flinch_chances.get(mon, 0))
        for screen in SCREENS if move.id in SCREEN_BREAKERS else ():
            target.side.conditions.pop(screen, None)
        if move.data.breaks_protection:
            mon.volatiles.pop("protect", None)
            self._guards = {guard for guard in self._guards if guard[0] is not target.side}
        if is_by_chance:
            return
        self._boost(mon, hit.boosts)
        for _ in range(count if move.is_attack else 0):
            tags = target.multipliers.tags(move.strike_at(effect.user, target))
            self._boost(mon, boosts_when_hit(target, tags))
        if hit.volatile:
            mon.volatiles[hit.volatile] = self.state.turn
        if hit.volatile == "disable":
            mon.disabled_move = mon.last_move
        elif hit.volatile == "encore" and self.state.dex.is_champions:  # It changes the order too.
            self._follow_encore(mon)

    def _follow_encore(self, mon: Pokemon) -> None:
        chosen = self.pending.get(mon)
        if "encore" in mon.volatiles and chosen and chosen.move not in (mon.last_move, "struggle"):
            self.pending[mon] = Option(Kind.MOVE, "", move=mon.last_move)
            self.random_aims.add(mon)
