"""The estimates of `Matchups`, for a batch of decisions at once.

Most hits are plain arithmetic, done here on arrays; the rest are left to `Matchups`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vgc_rl.battle.attack import Attack
from vgc_rl.battle.damage import LEVEL_FACTOR, LOWEST_ROLL, SPREAD_FACTOR
from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.matchups import ALMOST_ALL, MEAN_ROLL, ROLLS, SPEED_CERTAINTY, Matchups
from vgc_rl.encoder.tables import Array, by_field

TEAM = 6
TOKENS = 2 * TEAM
PLACES = TOKENS + 3
"""Of a decision: our team, the foe's, the other form that each of our slots may act in, and EMPTY.
A fighter is named by its place among all of the batch's."""
EMPTY = PLACES - 1

_FIGHTER = "hp max_hp holds_on is_plain can_flinch atk def spa spd spe".split()
_ATTACK = "is_plain power factor hits accuracy priority physical hits_defence reach".split()
_REACHES = {"allAdjacentFoes": 1, "allAdjacent": 2}
"""From narrow to wide; any other is 0."""
_NEVER = 3


class Hits(NamedTuple):
    most: Array
    dealt: Array
    ko: Array


class Estimates:
    """First `enlist` and `number` all that the options need, then `finish`."""

    def __init__(self, batch: Sequence[Matchups]) -> None:
        self._batch = batch
        self._size = len(batch) * PLACES
        self._fighters: dict[int, Fighter] = {}
        self._attacks: dict[Attack, int] = {}
        self.places: dict[Fighter, int] = {}
        slots, least_reach = [], []
        for decision, matchups in enumerate(batch):
            first = decision * PLACES
            for offset, team in ((first, matchups.mine), (first + TEAM, matchups.foes)):
                for fighter in team:
                    self.enlist(fighter, offset + fighter.mon.index)
            on_field = (*matchups.my_slots, *matchups.foe_slots)
            slots.append([self.places[f] if f else first + EMPTY for f in on_field])
            for side in (matchups.state.mine, matchups.state.foe):
                reaches = matchups.reaches_with_several_targets[side]
                least_reach.append(min(map(_REACHES.__getitem__, reaches), default=_NEVER))
        self.slots = np.array(slots, np.intp).reshape(-1, 4)
        """By decision: who stands in our two slots, then in theirs."""
        self._least_spread_reach = np.array(least_reach).reshape(-1, 2)
        """By decision and side: the narrowest reach that has several targets."""

    def enlist(self, fighter: Fighter, place: int) -> None:
        self._fighters[place], self.places[fighter] = fighter, place

    def number(self, attack: Attack) -> int:
        return self._attacks.setdefault(attack, len(self._attacks))

    def finish(self) -> None:
        places = np.array([*self.places.values()], np.intp)
        self.present = np.zeros(self._size, np.bool_)
        self.present[places] = True
        self.fighter = {name: np.ones(self._size) for name in _FIGHTER}
        for name, column in by_field([*map(_fighter_facts, self.places)], _FIGHTER).items():
            self.fighter[name][places] = column
        arsenals = self._arsenals()
        self.attack = by_field([*map(_attack_facts, self._attacks)], _ATTACK)
        self._strikes = [strike for attack in self._attacks for strike in attack.strikes]
        self._trick_room = np.array([matchups.scene.trick_room for matchups in self._batch])
        self._work_out_threats(arsenals)

    def _arsenals(self) -> Array:
        """Each place's attacks, padded with -1."""
        counts = np.zeros(self._size, np.intp)
        numbers: list[int] = []
        for place in np.flatnonzero(self.present).tolist():
            if place % PLACES < TOKENS:
                attacks = self._batch[place // PLACES].attacks(self._fighters[place])
                counts[place] = len(attacks)
                numbers += map(self.number, attacks.values())
        arsenals = np.full((self._size, counts.max(initial=1)), -1)
        arsenals[np.arange(arsenals.shape[1]) < counts[:, None]] = numbers
        return arsenals

    def _work_out_threats(self, arsenals: Array) -> None:
        self.rivals = self._rivals()
        """[places, TEAM]: whom each is measured against; EMPTY for those that it is not."""
        one, column = np.nonzero(self.present[self.rivals] & self.present[:, None])
        other = self.rivals[one, column]
        wanted = np.zeros((self._size, PLACES), np.bool_)
        wanted[one, other % PLACES] = wanted[other, one % PLACES] = True
        users, seats = np.nonzero(wanted)
        targets = users - users % PLACES + seats

        choices = arsenals[users]
        pair, column = np.nonzero(choices >= 0)
        attacks = choices[pair, column]
        hits, accuracy = self.hits(attacks, users[pair], targets[pair]), self.attack["accuracy"]
        figures = np.zeros((3, *choices.shape))
        figures[0, pair, column] = hits.dealt * accuracy[attacks]
        figures[1, pair, column] = hits.ko * accuracy[attacks]
        figures[2, pair, column] = self.attack["priority"][attacks] * (hits.dealt > 0)
        best = (figures[0] + figures[1]).argmax(1)
        self._threats = np.zeros((3, *wanted.shape))
        self._threats[:, users, seats] = figures[:, np.arange(len(users)), best]

    def _rivals(self) -> Array:
        first = np.arange(len(self._batch))[:, None] * PLACES
        on_field = np.zeros_like(self.present)
        on_field[self.slots] = True
        teams = []
        for team in (first + np.arange(TEAM), first + TEAM + np.arange(TEAM)):
            counts = on_field[team] | ~on_field[team].any(1, keepdims=True)
            teams.append(np.where(counts, team, first + EMPTY))
        is_foe = _is_foe(np.arange(PLACES))[:, None]
        return np.where(is_foe, teams[0][:, None], teams[1][:, None]).reshape(-1, TEAM)

    def hits(self, attacks: Array, users: Array, targets: Array) -> Hits:
        """As `Matchups.hit`, for three equally long arrays."""
        attack = {name: column[attacks] for name, column in self.attack.items()}
        fighter, fighters, strikes = self.fighter, self._fighters, self._strikes
        strike_numbers = 2 * attacks + (_is_foe(users) == _is_foe(targets))
        factor = attack["factor"] * [
            fighters[target].multipliers[strikes[strike]]
            for target, strike in zip(targets.tolist(), strike_numbers.tolist(), strict=True)
        ]
        offence = np.where(attack["physical"], fighter["atk"][users], fighter["spa"][users])
        bulk = np.where(attack["hits_defence"], fighter["def"][targets], fighter["spd"][targets])
        least_reach = self._least_spread_reach[users // PLACES, _is_foe(users).astype(np.intp)]
        spread = np.where(attack["reach"] >= least_reach, SPREAD_FACTOR, 1.0)
        damage = (LEVEL_FACTOR * attack["power"] * (offence / bulk) // 50 + 2) * factor * spread
        most, hp = damage * attack["hits"] / fighter["max_hp"][targets], fighter["hp"][targets]

        lethal = most >= hp
        holds_on = lethal & (attack["hits"] == 1) & (fighter["holds_on"][targets] == 1)
        chance = (1 - hp / np.maximum(most, hp)) / (1 - LOWEST_ROLL) + 1 / ROLLS
        hits = Hits(
            most=np.where(holds_on, ALMOST_ALL, most),
            dealt=np.minimum(most * MEAN_ROLL, np.where(holds_on, ALMOST_ALL, hp)),
            ko=np.minimum(1.0, chance) * (lethal & ~holds_on),
        )
        special = np.flatnonzero(
            (factor > 0) & (attack["is_plain"] * fighter["is_plain"][targets] == 0)
        )
        self._ask_matchups(hits, special, attacks[special], users[special], targets[special])
        return hits

    def _ask_matchups(self, hits: Hits, rows: Array, *cases: Array) -> None:
        attacks, fighters = list(self._attacks), self._fighters
        answers = [
            self._batch[user // PLACES].estimate(attacks[attack], fighters[user], fighters[target])
            for attack, user, target in zip(*(case.tolist() for case in cases), strict=True)
        ]
        for column, values in zip(hits, by_field(answers, Hits._fields).values(), strict=True):
            column[rows] = values

    def threats(self, users: Array, targets: Array) -> Array:
        """The damage, knock-out chance and priority of each user's best attack on its rival."""
        return self._threats[:, users, targets % PLACES]

    def outspeeds(self, one: Array, other: Array) -> Array:
        ours, theirs = self.fighter["spe"][one], self.fighter["spe"][other]
        chance = (0.5 + SPEED_CERTAINTY * (ours - theirs) / (ours + theirs)).clip(0, 1)
        return np.where(self._trick_room[one // PLACES], 1 - chance, chance)

    def acts_first(self, one: Array, priority: Array | int, other: Array) -> Array:
        """The chance that a move of that priority comes before `other`'s best attack on `one`."""
        theirs = self.threats(other, one)[2]
        return np.where(priority == theirs, self.outspeeds(one, other), priority > theirs)


def _is_foe(places: Array) -> Array:
    return places % PLACES // TEAM == 1  # type: ignore[no-any-return]


def _fighter_facts(fighter: Fighter) -> tuple[float, ...]:
    stats = fighter.stats_now
    return (
        fighter.hp,
        fighter.max_hp,
        fighter.holds_on,
        not (fighter.ability == "unaware" or fighter.has_decoy),
        fighter.can_flinch,
        stats["atk"],
        stats["def"],
        stats["spa"],
        stats["spd"],
        stats["spe"],
    )


def _attack_facts(attack: Attack) -> tuple[float, ...]:
    return (
        attack.is_plain,
        attack.power,
        attack.factor,
        attack.hits,
        attack.accuracy,
        attack.priority,
        attack.physical,
        attack.defence_stat == "def",
        _REACHES.get(attack.reach, 0),
    )
