"""Damage and speed estimates between the two sides' Pokémon, for one decision."""

from typing import Final

from vgc_rl.battle.choices import Option
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.active_move import ActiveMove, active_moves
from vgc_rl.rules.damage import estimate
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.hit import Hit
from vgc_rl.rules.scene import Scene, mega_forme
from vgc_rl.showdown.dex import Move

SPEED_CERTAINTY: Final = 8
"""Slope from relative speed lead to the chance of moving first. A foe's speed is only a guess, so a
small lead counts for little."""

# Stand-ins for a foe's unseen attacks: a physical and a special one of each type.
_TYPICAL_ATTACKS: Final = {
    "Normal": ("bodyslam", "triattack"),
    "Fire": ("blazekick", "flamethrower"),
    "Water": ("liquidation", "scald"),
    "Electric": ("wildcharge", "thunderbolt"),
    "Grass": ("seedbomb", "energyball"),
    "Ice": ("iciclecrash", "icebeam"),
    "Fighting": ("closecombat", "aurasphere"),
    "Poison": ("poisonjab", "sludgebomb"),
    "Ground": ("highhorsepower", "earthpower"),
    "Flying": ("drillpeck", "airslash"),
    "Psychic": ("zenheadbutt", "psychic"),
    "Bug": ("xscissor", "bugbuzz"),
    "Rock": ("stoneedge", "powergem"),
    "Ghost": ("shadowclaw", "shadowball"),
    "Dragon": ("dragonclaw", "dragonpulse"),
    "Dark": ("crunch", "darkpulse"),
    "Steel": ("ironhead", "flashcannon"),
    "Fairy": ("playrough", "moonblast"),
}


class Threat:
    """The best that one Pokémon can do to another, accuracy included."""

    def __init__(self) -> None:
        self.dealt = self.ko = 0.0
        self.attack: ActiveMove | None = None
        self.quick_dealt = self.quick_ko = 0.0
        """`dealt` and `ko` for its priority attacks only."""
        self.flinches = False
        """Whether one of its priority attacks makes the target flinch, as Fake Out does."""


class Matchups:
    """Computes estimates lazily, and caches them.

    Every Pokémon that can still Mega Evolve is expected to, unless `expects_megas` is false.
    """

    def __init__(self, state: BattleState, expects_megas: bool = True) -> None:
        self.state = state
        self._megas = [
            mon
            for side in (state.mine, state.foe)
            for mon in side.team
            if expects_megas and not side.gimmick_used and mega_forme(state.dex, mon)
        ]
        self._evolving = [mon for mon in state.standing() if mon in self._megas]
        self.scene = Scene(state, self._evolving)
        self.fighters: dict[Pokemon, Fighter] = {}
        """Every Pokémon that has not fainted and may have been brought."""
        self._variants: dict[Fighter, Fighter] = {}
        self._scenes: dict[str, Scene] = {}
        self._in_weather: dict[tuple[Fighter, str], Fighter] = {}
        self._moves: dict[Fighter, dict[str, ActiveMove]] = {}
        self._hits: dict[tuple[ActiveMove, Fighter, Fighter], Hit] = {}
        self._threats: dict[Fighter, dict[Fighter, Threat]] = {}
        self.mine, self.foes = self._enlist(state.mine), self._enlist(state.foe)
        self.my_slots = [self.fighters.get(mon) if mon else None for mon in state.mine.active]
        self.foe_slots = [self.fighters.get(mon) if mon else None for mon in state.foe.active]
        self.my_active = [fighter for fighter in self.my_slots if fighter]
        self.foe_active = [fighter for fighter in self.foe_slots if fighter]
        self.may_redirect = any(_may_redirect(each) for each in self.my_active + self.foe_active)
        self._my_count, self._foe_count = len(self.my_active), len(self.foe_active)
        if "active" not in state.request:  # The empty slots are about to be filled.
            self._my_count, self._foe_count = state.mine.remaining(), state.foe.remaining()

    def _enlist(self, side: Side) -> list[Fighter]:
        team = []
        for mon in side.team:
            if mon.hp and mon.brought is not False:
                team.append(Fighter(self.scene, side, mon, mon in self._megas))
                self.fighters[mon] = team[-1]
        return team

    def variant(self, fighter: Fighter, gimmick: bool) -> Fighter:
        """Returns `fighter`, one of `fighters`, with or without its gimmick applied."""
        if fighter.uses_gimmick == gimmick:
            return fighter
        if fighter not in self._variants:
            mon, scene = fighter.mon, self.scene
            if mon in self._evolving:
                scene = Scene(self.state, [other for other in self._evolving if other is not mon])
            self._variants[fighter] = Fighter(scene, fighter.side, mon, gimmick)
        return self._variants[fighter]

    def as_it_is(self, fighter: Fighter) -> Fighter:
        """Returns `fighter` without any pending gimmick, which is also how it switches in."""
        return self.variant(self.fighters[fighter.mon], False)

    def in_weather(self, fighter: Fighter, weather: str) -> Fighter:
        known = self._in_weather.get((fighter, weather))
        if known is None:
            if weather not in self._scenes:
                self._scenes[weather] = Scene(self.state, self._evolving, weather)
            scene = self._scenes[weather]
            if fighter.scene is not self.scene:
                others = [mon for mon in self._evolving if mon is not fighter.mon]
                scene = Scene(self.state, others, weather)
            known = Fighter(scene, fighter.side, fighter.mon, fighter.uses_gimmick)
            self._in_weather[fighter, weather] = known
        return known

    def possible_weathers(self) -> list[str]:
        """Returns the expected weather, then the others that this turn's choices could cause."""
        weathers = [self.scene.sky, self.state.weather]
        for fighter in (*self.my_active, *self.foe_active):
            if fighter.uses_gimmick:
                weathers.append(ability_named(fighter.ability_id).weather or weathers[0])
            for move in self.moves(fighter).values():
                if move.data.weather and move.priority > 0:
                    weathers.append(move.data.weather)
        for fighter in self.fighters.values():
            if not fighter.is_active:
                weathers.append(ability_named(fighter.mon.ability).weather or weathers[0])
        return list(dict.fromkeys(weathers))

    def rivals(self, fighter: Fighter) -> list[Fighter]:
        """The opposing Pokémon on the field."""
        return self.foe_active if fighter.side is self.state.mine else self.my_active

    def ally(self, fighter: Fighter) -> Fighter | None:
        for other in self.my_active if fighter.side is self.state.mine else self.foe_active:
            if other.mon is not fighter.mon:
                return other
        return None

    def aim(self, option: Option, side: Side) -> Fighter | None:
        """Returns the target of `side`'s option. An empty foe slot retargets to the other foe."""
        is_ours = side is self.state.mine
        if option.target > 0:
            slots = self.foe_slots if is_ours else self.my_slots
            return slots[option.target - 1] or slots[2 - option.target]
        slots = self.my_slots if is_ours else self.foe_slots
        return slots[-option.target - 1] if option.target else None

    def moves(self, user: Fighter) -> dict[str, ActiveMove]:
        """Returns its usable moves by id, with stand-ins for a foe's unseen attacks."""
        moves = self._moves.get(user)
        if moves is None:
            moves = self._moves[user] = active_moves(user.traits, self._usable_moves(user))
        return moves

    def move(self, user: Fighter, move: Move) -> ActiveMove:
        return self.moves(user).get(move.id) or active_moves(user.traits, (move.id,))[move.id]

    def _usable_moves(self, user: Fighter) -> tuple[str, ...]:
        mon, moves = user.mon, self.state.dex.moves
        if locked := self.state.move_lock(mon):
            return (locked,)
        usable = mon.usable_moves()
        if mon.moves_known or len(mon.pp) >= 4:
            return usable
        seen = {moves[move].type for move in usable if moves[move].power}
        special = user.stats["spa"] > user.stats["atk"]
        unseen = (kind for kind in user.species.types if kind not in seen)
        return (*usable, *(_TYPICAL_ATTACKS[kind][special] for kind in unseen))

    def is_spread(self, move: ActiveMove, user: Fighter) -> bool:
        """Whether the move has several targets in this position."""
        if not move.is_spread:
            return False
        is_ours = user.side is self.state.mine
        own = self._my_count if is_ours else self._foe_count
        opposing = self._foe_count if is_ours else self._my_count
        return opposing > 1 or (own > 1 and move.hits_ally)

    def hit(self, move: ActiveMove, user: Fighter, target: Fighter) -> Hit:
        hit = self._hits.get((move, user, target))
        if hit is None:
            hit = Hit(move, user, target, self.is_spread(move, user))
            self._hits[move, user, target] = hit
        return hit

    def threat(self, user: Fighter, target: Fighter) -> Threat:
        threats = self._threats.get(user)
        if threats is None:
            threats = self._threats[user] = {}
        threat = threats.get(target)
        if threat is None:
            threat = threats[target] = Threat()
            for move in self.moves(user).values():
                if not move.is_attack:
                    continue
                _, dealt, ko = estimate(move, user, target, self.is_spread(move, user))
                accuracy = move.accuracy_at(target)
                dealt, ko = dealt * accuracy, ko * accuracy
                if dealt + ko > threat.dealt + threat.ko:
                    threat.dealt, threat.ko, threat.attack = dealt, ko, move
                if move.priority > 0 and dealt:
                    threat.quick_dealt = max(threat.quick_dealt, dealt)
                    threat.quick_ko = max(threat.quick_ko, ko)
                    if move.data.volatile == "flinch" and self.hit(move, user, target).flinch:
                        threat.flinches = True
        return threat

    def outspeeds(self, one: Fighter, other: Fighter) -> float:
        """The chance that `one` moves first at equal priority."""
        chance = 0.5 + SPEED_CERTAINTY * (one.speed - other.speed) / (one.speed + other.speed)
        chance = 0.0 if chance < 0 else 1.0 if chance > 1 else chance
        return 1 - chance if self.scene.trick_room else chance

    def acts_first(self, one: Fighter, priority: int, other: Fighter) -> float:
        """The chance that a move of that priority comes before `other`'s best attack on `one`."""
        attack = self.threat(other, one).attack
        theirs = attack.priority if attack else 0
        return self.outspeeds(one, other) if priority == theirs else float(priority > theirs)


def _may_redirect(fighter: Fighter) -> bool:
    volatiles = fighter.mon.volatiles
    return bool(fighter.ability.draws) or "followme" in volatiles or "ragepowder" in volatiles
