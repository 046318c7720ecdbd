"""Who beats whom at one decision: the estimates that the encoder and the teacher share."""

from typing import NamedTuple

from vgc_rl.battle.choices import Option
from vgc_rl.battle.damage import LOWEST_ROLL, SPREAD, Attack
from vgc_rl.battle.fighter import Fighter, Scene, mega_forme
from vgc_rl.battle.move_rules import FIXED_DAMAGE
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.showdown.dex import Move

MEAN_ROLL = (1 + LOWEST_ROLL) / 2

# Stand-ins for a foe's unseen attacks: a physical and a special one of each type.
_TYPICAL_ATTACKS = {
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


class Hit(NamedTuple):
    """What an attack does if it lands."""

    most: float
    """Share of the target's full HP at the highest roll; may pass 1."""
    dealt: float
    """The same at the mean roll, and no more than the target has."""
    ko: float
    """The chance that it knocks out."""


NO_HIT = Hit(0.0, 0.0, 0.0)


class Threat(NamedTuple):
    """The best that one Pokémon can do to another, accuracy included."""

    dealt: float
    ko: float
    attack: Attack | None


NO_THREAT = Threat(0.0, 0.0, None)


def ko_chance(most: float, hp: float) -> float:
    if most < hp:
        return 0.0
    return min(1.0, (1 - hp / most) / (1 - LOWEST_ROLL) + 1 / 16)


class Matchups:
    """Estimates are worked out when first asked for, and kept."""

    def __init__(self, state: BattleState) -> None:
        self.state, self.scene = state, Scene(state)
        self.fighters: dict[Pokemon, Fighter] = {}
        """Everyone who may still fight, as a Mega if it can still become one."""
        self._variants: dict[tuple[Pokemon, bool], Fighter] = {}
        self._attacks: dict[Fighter, dict[str, Attack]] = {}
        self._hits: dict[tuple[Attack, Fighter], Hit] = {}
        self._threats: dict[tuple[Fighter, Fighter], Threat] = {}
        self.mine, self.foes = self._enlist(state.mine), self._enlist(state.foe)
        self.my_slots = [self.fighters.get(mon) if mon else None for mon in state.mine.active]
        self.foe_slots = [self.fighters.get(mon) if mon else None for mon in state.foe.active]
        self.my_active = [fighter for fighter in self.my_slots if fighter]
        self.foe_active = [fighter for fighter in self.foe_slots if fighter]

    def _enlist(self, side: Side) -> list[Fighter]:
        able = [mon for mon in side.team if mon.hp and mon.brought is not False]
        for mon in able:
            evolves = not side.gimmick_used and mega_forme(self.state.dex, mon) is not None
            fighter = Fighter(self.scene, side, mon, evolves)
            self.fighters[mon] = self._variants[mon, evolves] = fighter
        return [self.fighters[mon] for mon in able]

    def user(self, slot: int, gimmick: bool) -> Fighter:
        """Our Pokémon in `slot`, as it acts this turn."""
        mon = self.state.mine.party[slot]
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
        if attack.reach in SPREAD:
            ally = self.my_slots[1 - slot]
            hits_ally = ally and attack.reach == "allAdjacent"
            return [*self.foe_active, ally] if ally and hits_ally else self.foe_active
        if option.target:
            return [target] if (target := self.target(option)) else []
        return self.foe_active[:1]

    def attacks(self, user: Fighter) -> dict[str, Attack]:
        """Its usable attacks, by move id."""
        if user not in self._attacks:
            self._attacks[user] = {m.id: Attack(self.scene, user, m) for m in self._arsenal(user)}
        return self._attacks[user]

    def attack(self, user: Fighter, move: Move) -> Attack:
        return self.attacks(user).get(move.id) or Attack(self.scene, user, move)

    def _arsenal(self, user: Fighter) -> list[Move]:
        mon, moves = user.mon, self.state.dex.moves
        if locked := mon.last_move if "encore" in mon.volatiles else self.state.choice_lock(mon):
            usable = [moves[locked]]
        else:
            usable = [moves[move] for move, pp in mon.pp.items() if pp]
            if not mon.moves_known and len(mon.pp) < 4:
                seen = {move.type for move in usable if move.power}
                special = user.stats["spa"] > user.stats["atk"]
                unseen = [kind for kind in user.species.types if kind not in seen]
                usable += [moves[_TYPICAL_ATTACKS[kind][special]] for kind in unseen]
        return [move for move in usable if move.category != "Status"]

    def hit(self, attack: Attack, target: Fighter) -> Hit:
        if hit := self._hits.get((attack, target)):
            return hit
        most = (
            attack.damage(target, self._has_several_targets(attack)) * attack.hits / target.max_hp
        )
        hp = target.hp
        if not most:
            hit = NO_HIT
        elif attack.move.id in FIXED_DAMAGE:
            hit = Hit(most, min(most, hp), float(most >= hp))
        elif target.species.id == "mimikyu" and not attack.ignores_ability:
            hit = Hit(0.125, min(0.125, hp), 0.0)
        elif "substitute" in target.mon.volatiles and "bypasssub" not in attack.move.flags:
            hit = Hit(min(most, 0.25, hp * 0.99), min(most, 0.25, hp), 0.0)
        elif most >= hp == 1 == attack.hits and (
            target.item == "focussash" or target.ability == "sturdy"
        ):
            hit = Hit(0.99, min(0.99, most * MEAN_ROLL), 0.0)
        else:
            hit = Hit(most, min(hp, most * MEAN_ROLL), ko_chance(most, hp))
        self._hits[attack, target] = hit
        return hit

    def _has_several_targets(self, attack: Attack) -> bool:
        if attack.reach not in SPREAD:
            return False
        state, user = self.state, attack.user
        opposing = state.foe if user.side is state.mine else state.mine
        return opposing.remaining() > 1 or (
            attack.reach == "allAdjacent" and user.side.remaining() > 1
        )

    def threat(self, user: Fighter, target: Fighter) -> Threat:
        if threat := self._threats.get((user, target)):
            return threat
        threat = NO_THREAT
        for attack in self.attacks(user).values():
            _, dealt, ko = self.hit(attack, target)
            dealt, ko = dealt * attack.accuracy, ko * attack.accuracy
            if dealt + ko > threat.dealt + threat.ko:
                threat = Threat(dealt, ko, attack)
        self._threats[user, target] = threat
        return threat

    def outspeeds(self, one: Fighter, other: Fighter) -> float:
        """The chance that `one` moves first at equal priority; speeds are only estimates."""
        lead = (one.speed - other.speed) / (one.speed + other.speed)
        chance = max(0.0, min(1.0, 0.5 + 8 * lead))
        return 1 - chance if self.scene.trick_room else chance

    def acts_first(self, one: Fighter, priority: int, other: Fighter) -> float:
        """The chance that a move of that priority comes before `other`'s best attack on `one`."""
        reply = self.threat(other, one).attack
        theirs = reply.priority if reply else 0
        return self.outspeeds(one, other) if priority == theirs else float(priority > theirs)
