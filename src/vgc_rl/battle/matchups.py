"""Who beats whom at one decision: the estimates that the encoder and the teacher share."""

from typing import Final

from vgc_rl.battle.attack import SPREAD, Attack, attacks_of
from vgc_rl.battle.choices import Option
from vgc_rl.battle.damage import LOWEST_ROLL, damage
from vgc_rl.battle.fighter import Fighter, Scene, mega_forme
from vgc_rl.battle.move_rules import FIXED_DAMAGE
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.showdown.dex import Move

ROLLS: Final = 16
MEAN_ROLL: Final = (1 + LOWEST_ROLL) / 2
ROLL_SPREAD: Final = 0.2
"""Hits whose mean rolls just take all of a target's HP fall within this share of it."""
ALMOST_ALL: Final = 0.99
"""What a blow takes from one that holds on."""
SPEED_CERTAINTY: Final = 8
"""A foe's speed is only a guess, so a small lead in it counts for little."""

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


# These are made in great numbers, and mypyc makes a plain class far quicker than a named tuple.
class Hit:
    """What an attack does if it lands."""

    def __init__(self, most: float, dealt: float, ko: float) -> None:
        self.most = most
        """Share of the target's full HP at the highest roll; may pass 1."""
        self.dealt = dealt
        """The same at the mean roll, and no more than the target has."""
        self.ko = ko
        """The chance that it knocks out."""


class Threat:
    """The best that one Pokémon can do to another, accuracy included."""

    def __init__(self) -> None:
        self.dealt = self.ko = 0.0
        self.attack: Attack | None = None
        self.quick_dealt = self.quick_ko = 0.0
        """The same among its attacks with priority."""
        self.flinches = False
        """One of those is sure to make the other flinch."""


def ko_chance(most: float, hp: float) -> float:
    if most < hp:
        return 0.0
    return min(1.0, (1 - hp / most) / (1 - LOWEST_ROLL) + 1 / ROLLS)


def _reaches_with_several_targets(own: int, opposing: int) -> tuple[str, ...]:
    return SPREAD if opposing > 1 else ("allAdjacent",) if own > 1 else ()


class Matchups:
    """Estimates are worked out when first asked for, and kept."""

    def __init__(self, state: BattleState) -> None:
        self.state, self.scene = state, Scene(state)
        self.fighters: dict[Pokemon, Fighter] = {}
        """Everyone who may still fight, as a Mega if it can still become one."""
        self._variants: dict[tuple[Pokemon, bool], Fighter] = {}
        self._attacks: dict[Fighter, dict[str, Attack]] = {}
        self._hits: dict[tuple[Attack, Fighter, Fighter], Hit] = {}
        self._threats: dict[tuple[Fighter, Fighter], Threat] = {}
        ours, theirs = state.mine.remaining(), state.foe.remaining()
        self.reaches_with_several_targets = {
            state.mine: _reaches_with_several_targets(ours, theirs),
            state.foe: _reaches_with_several_targets(theirs, ours),
        }
        self.mine, self.foes = self._enlist(state.mine), self._enlist(state.foe)
        self.my_slots = [self.fighters.get(mon) if mon else None for mon in state.mine.active]
        self.foe_slots = [self.fighters.get(mon) if mon else None for mon in state.foe.active]
        self.my_active = [fighter for fighter in self.my_slots if fighter]
        self.foe_active = [fighter for fighter in self.foe_slots if fighter]

    def _enlist(self, side: Side) -> list[Fighter]:
        team = []
        for mon in side.team:
            if mon.hp and mon.brought is not False:
                evolves = not side.gimmick_used and mega_forme(self.state.dex, mon) is not None
                team.append(Fighter(self.scene, side, mon, evolves))
                self.fighters[mon] = team[-1]
        return team

    def user(self, slot: int, gimmick: bool) -> Fighter:
        """Our Pokémon in `slot`, as it acts this turn."""
        mon = self.state.mine.party[slot]
        usual = self.fighters.get(mon)
        if usual and usual.uses_gimmick == gimmick:
            return usual
        if (mon, gimmick) not in self._variants:
            self._variants[mon, gimmick] = Fighter(self.scene, self.state.mine, mon, gimmick)
        return self._variants[mon, gimmick]

    def target(self, option: Option) -> Fighter | None:
        """Whom a move's chosen target really is: one aimed at an empty slot finds the other foe."""
        if option.target > 0:
            return self.foe_slots[option.target - 1] or self.foe_slots[2 - option.target]
        return self.my_slots[-option.target - 1] if option.target else None

    def victims(self, slot: int, option: Option, attack: Attack) -> list[Fighter]:
        """Whom our attack hits."""
        if attack.is_spread:
            ally = self.my_slots[1 - slot]
            hits_ally = ally and attack.reach == "allAdjacent"
            return [*self.foe_active, ally] if ally and hits_ally else self.foe_active
        if option.target:
            return [target] if (target := self.target(option)) else []
        return self.foe_active[:1]

    def attacks(self, user: Fighter) -> dict[str, Attack]:
        """Its usable attacks, by move id."""
        attacks = self._attacks.get(user)
        if attacks is None:
            attacks = self._attacks[user] = attacks_of(user.traits, self._arsenal(user))
        return attacks

    def attack(self, user: Fighter, move: Move) -> Attack:
        return self.attacks(user).get(move.id) or Attack(user.traits, move)

    def _arsenal(self, user: Fighter) -> tuple[str, ...]:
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

    def hit(self, attack: Attack, user: Fighter, target: Fighter) -> Hit:
        hit = self._hits.get((attack, user, target))
        if hit is None:
            most, dealt, ko = self.estimate(attack, user, target)
            hit = self._hits[attack, user, target] = Hit(most, dealt, ko)
        return hit

    def estimate(
        self, attack: Attack, user: Fighter, target: Fighter
    ) -> tuple[float, float, float]:
        """A `Hit`'s fields, worked out anew."""
        spread = attack.is_spread and attack.reach in self.reaches_with_several_targets[user.side]
        most = damage(attack, user, target, spread) * attack.hits / target.max_hp
        hp = target.hp
        if not most:
            return 0.0, 0.0, 0.0
        if not attack.is_plain and attack.move.id in FIXED_DAMAGE:
            return most, min(most, hp), float(most >= hp)
        if target.is_disguised and not attack.strike.ignores_ability:
            return 0.125, min(0.125, hp), 0.0
        if target.has_substitute and "bypasssub" not in attack.move.flags:
            return min(most, 0.25, hp * ALMOST_ALL), min(most, 0.25, hp), 0.0
        if most < hp:
            return most, most * MEAN_ROLL, 0.0
        if attack.hits == 1 and target.holds_on:
            return ALMOST_ALL, min(ALMOST_ALL, most * MEAN_ROLL), 0.0
        return most, min(hp, most * MEAN_ROLL), ko_chance(most, hp)

    def threat(self, user: Fighter, target: Fighter) -> Threat:
        threat = self._threats.get((user, target))
        if threat is None:
            threat = self._threats[user, target] = Threat()
            for attack in self.attacks(user).values():
                _, dealt, ko = self.estimate(attack, user, target)
                dealt, ko = dealt * attack.accuracy, ko * attack.accuracy
                if dealt + ko > threat.dealt + threat.ko:
                    threat.dealt, threat.ko, threat.attack = dealt, ko, attack
                if attack.priority > 0 and dealt:
                    threat.quick_dealt = max(threat.quick_dealt, dealt)
                    threat.quick_ko = max(threat.quick_ko, ko)
                    if attack.move.volatile == "flinch" and target.can_flinch:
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
