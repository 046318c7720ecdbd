"""Describes options by what they would do: damage, knock-outs, order of play and risk."""

from typing import Final

from vgc_rl.battle.attack import Attack
from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind, Option
from vgc_rl.battle.fighter import WEATHER_ABILITIES, Fighter
from vgc_rl.battle.futility import is_futile
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.speed_control import speed_gain
from vgc_rl.battle.traits import accuracy_of, priority_of
from vgc_rl.encoder.tables import FeatureTable
from vgc_rl.showdown.dex import Move

_FOE_COLUMNS: Final = (("deals_0", "ko_0"), ("deals_1", "ko_1"))


class _Risk:
    """What the foes on the field can do to one of ours."""

    def __init__(self, matchups: Matchups, ours: Fighter | None) -> None:
        self.takes_most = self.takes_sum = self.koed_most = self.koed_first = 0.0
        if ours is None:
            return
        for foe in matchups.foe_active:
            threat = matchups.threat(foe, ours)
            self.takes_most = max(self.takes_most, threat.dealt)
            self.takes_sum += threat.dealt
            self.koed_most = max(self.koed_most, threat.ko)
            after = 1 - matchups.acts_first(ours, 0, foe)
            self.koed_first = max(self.koed_first, threat.ko * after)

    def describe(self, table: FeatureTable) -> None:
        table.put("takes_most", self.takes_most)
        table.put("takes_sum", self.takes_sum)
        table.put("koed_most", self.koed_most)
        table.put("koed_first", self.koed_first)


class OptionWriter:
    """Of one decision that is not a preview."""

    def __init__(self, table: FeatureTable, matchups: Matchups) -> None:
        self._table, self._matchups = table, matchups
        self._risks: dict[Fighter | None, _Risk] = {}

    def describe(self, slot: int, option: Option) -> None:
        """In the table's current row."""
        table, matchups = self._table, self._matchups
        table.put("second_slot", slot)
        if option.kind is Kind.MOVE:
            self._describe_move(slot, option)
        elif option.kind is Kind.SWITCH:
            table.put("switch", 1)
            coming = matchups.state.mine.party[option.members[0]]
            self._risk(matchups.fighters.get(coming)).describe(table)
        else:
            table.put("pass", 1)

    def _risk(self, ours: Fighter | None) -> _Risk:
        risk = self._risks.get(ours)
        if risk is None:
            risk = self._risks[ours] = _Risk(self._matchups, ours)
        return risk

    def _describe_move(self, slot: int, option: Option) -> None:
        table, matchups = self._table, self._matchups
        actor, target = matchups.user(slot, option.gimmick), matchups.target(option)
        table.put("move", 1)
        table.put("gimmick", option.gimmick)
        table.put("forgoes_mega", not option.gimmick and actor is not matchups.fighters[actor.mon])
        self._risk(actor).describe(table)
        if option.target < 0:
            table.put("at_ally" if target else "at_empty", 1)
        elif target:
            table.put("at_foe_0" if target is matchups.foe_slots[0] else "at_foe_1", 1)
            table.put("at_empty", target is not matchups.foe_slots[option.target - 1])

        move = matchups.state.dex.moves.get(option.move)
        if move is None:  # It is recharging.
            return
        table.put("repeats", move.id == actor.mon.last_move)
        table.put("last_pp", actor.mon.pp.get(move.id, 0) == 1)
        if move.category == "Status":
            self._describe_order(actor, priority_of(actor.traits, move), target)
            self._describe_status_move(slot, actor, move, target)
        else:
            attack = matchups.attack(actor, move)
            self._describe_order(actor, attack.priority, target)
            self._describe_attack(actor, attack, matchups.victims(slot, option, attack))

    def _describe_order(self, actor: Fighter, priority: int, target: Fighter | None) -> None:
        table, foes, total = self._table, self._matchups.foe_active, 0.0
        for foe in foes:
            first = self._matchups.acts_first(actor, priority, foe)
            total += first
            if foe is target:
                table.put("before_target", first)
        table.put("priority", priority / 3)
        table.put("first_mean", total / max(1, len(foes)))

    def _describe_status_move(
        self, slot: int, actor: Fighter, move: Move, target: Fighter | None
    ) -> None:
        table, matchups = self._table, self._matchups
        table.put("accuracy", accuracy_of(actor.traits, move))
        if is_futile(matchups.scene, actor, move, target):
            table.put("futile", 1)
            return
        table.put("speed_gain", speed_gain(matchups, actor, move, [target] if target else []))
        if move.protects:
            table.put("protect_odds", 3.0**-actor.mon.protect_streak)
        else:  # It may shield the ally.
            ally = self._risk(matchups.my_slots[1 - slot])
            table.put("ally_takes", ally.takes_sum)
            table.put("ally_koed", ally.koed_most)

    def _describe_attack(self, actor: Fighter, attack: Attack, victims: list[Fighter]) -> None:
        table, matchups, move = self._table, self._matchups, attack.move
        struck: list[Fighter] = []
        deals = knocks_out = overkill = stops_damage = stops_ko = 0.0
        for victim in victims:
            most, dealt, ko = matchups.estimate(attack, actor, victim)
            if victim.side is actor.side:
                table.put("ally_damage", dealt)
                table.put("ally_ko", ko)
            elif dealt > 0:
                struck.append(victim)
                dealt_column, ko_column = _FOE_COLUMNS[victim is matchups.foe_slots[1]]
                table.put(dealt_column, dealt / victim.hp)
                table.put(ko_column, ko)
                deals, knocks_out = deals + dealt, knocks_out + ko
                overkill = min(2.0, most / victim.hp) / 2
                flinches = move.volatile == "flinch" and victim.can_flinch
                stops = max(ko, move.effect_chance if flinches else 0.0)
                stops *= matchups.acts_first(actor, attack.priority, victim)
                their_damage, their_ko = self._menace(victim) if stops else (0.0, 0.0)
                stops_damage += stops * their_damage
                stops_ko += stops * their_ko
        table.put("accuracy", attack.accuracy)
        if not struck:
            table.put("futile", 1)
            return
        table.put("deals", deals * attack.accuracy)
        table.put("ko", knocks_out * attack.accuracy)
        table.put("overkill", overkill)
        table.put("stops_damage", stops_damage)
        table.put("stops_ko", stops_ko)
        table.put("charges", "charge" in move.flags and not attack.skips_charging)
        if move.effect_chance >= 1 and (move.target_boosts or move.status):
            table.put("speed_gain", speed_gain(matchups, actor, move, struck))

    def _menace(self, foe: Fighter) -> tuple[float, float]:
        """The most damage, and the best chance of a knock-out, that it has on either of ours."""
        dealt = ko = 0.0
        for ours in self._matchups.my_active:
            threat = self._matchups.threat(foe, ours)
            dealt, ko = max(dealt, threat.dealt), max(ko, threat.ko)
        return dealt, ko


def describe_pairs(
    table: FeatureTable, first_row: int, matchups: Matchups, choices: Choices
) -> None:
    """At a preview, how well two of ours cover the opposing team between them."""
    team, foes = [matchups.fighters[mon] for mon in matchups.state.mine.party], matchups.foes
    deals = [[matchups.threat(ours, foe).dealt for foe in foes] for ours in team]
    takes = [[matchups.threat(foe, ours).dealt for foe in foes] for ours in team]
    for slot in range(2):
        for number, option in enumerate(choices.slots[slot]):
            one, other = option.members[0], option.members[1]
            best_dealt = least_taken = 0.0
            for foe in range(len(foes)):
                best_dealt += max(deals[one][foe], deals[other][foe])
                least_taken += min(takes[one][foe], takes[other][foe])
            table.start_row(first_row + slot * MAX_OPTIONS + number)
            table.put("back" if slot else "leads", 1)
            table.put("pair_deals", best_dealt / len(foes))
            table.put("pair_takes", least_taken / len(foes))
            table.put("pair_megas", team[one].species.is_mega + team[other].species.is_mega)
            table.put("pair_weather", _sets_weather(team[one]) + _sets_weather(team[other]))


def _sets_weather(fighter: Fighter) -> int:
    return int(fighter.ability in WEATHER_ABILITIES)
