"""Describes options by what they would do: damage, knock-outs, order of play and risk."""

from typing import Final

from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind, Option
from vgc_rl.encoder.tables import FeatureTable
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.blunders import is_useful_on_ally
from vgc_rl.rules.effects import Effect
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups
from vgc_rl.rules.speed_control import speed_gain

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
    """Writes the option features of one decision, other than team preview."""

    def __init__(self, table: FeatureTable, matchups: Matchups) -> None:
        self._table, self._matchups = table, matchups
        self._risks: dict[Fighter | None, _Risk] = {}

    def describe(self, slot: int, option: Option, effect: Effect | None) -> None:
        """Writes the option's features into the table's current row."""
        table, matchups = self._table, self._matchups
        table.put("second_slot", slot)
        if option.kind is Kind.MOVE:
            self._describe_move(slot, option, effect)
        elif option.kind is Kind.SWITCH:
            table.put("switch", 1)
            coming = matchups.fighters.get(matchups.state.mine.party[option.members[0]])
            if coming and "active" in matchups.state.request:  # It is hit before it can evolve.
                coming = matchups.as_it_is(coming)
            self._risk(coming).describe(table)
        else:
            table.put("pass", 1)

    def _risk(self, ours: Fighter | None) -> _Risk:
        risk = self._risks.get(ours)
        if risk is None:
            risk = self._risks[ours] = _Risk(self._matchups, ours)
        return risk

    def _describe_move(self, slot: int, option: Option, effect: Effect | None) -> None:
        table, matchups = self._table, self._matchups
        usual = matchups.fighters[matchups.state.mine.party[slot]]
        table.put("move", 1)
        table.put("gimmick", option.gimmick)
        table.put("forgoes_mega", usual.uses_gimmick and not option.gimmick)
        self._risk(matchups.variant(usual, option.gimmick)).describe(table)
        if effect is None:  # It is recharging.
            return
        user, move, aim = effect.user, effect.move, effect.aim
        if option.target < 0:
            table.put("at_ally" if aim else "at_empty", 1)
        elif aim:
            table.put("at_foe_0" if aim is matchups.foe_slots[0] else "at_foe_1", 1)
            table.put("at_empty", aim is not matchups.foe_slots[option.target - 1])
        table.put("repeats", move.id == user.mon.last_move)
        table.put("last_pp", user.mon.pp.get(move.id, 0) == 1)
        table.put("priority", move.priority / 3)
        table.put("accuracy", effect.accuracy)
        total = 0.0
        for foe in matchups.foe_active:
            first = matchups.acts_first(user, move.priority, foe)
            total += first
            if foe is aim:
                table.put("before_target", first)
        table.put("first_mean", total / max(1, len(matchups.foe_active)))
        if move.is_attack:
            self._describe_attack(effect)
        else:
            self._describe_status_move(effect)

    def _describe_status_move(self, effect: Effect) -> None:
        table, failure_chance = self._table, effect.failure_chance
        table.put("futile", failure_chance)
        if failure_chance == 1:
            return
        table.put("speed_gain", speed_gain(effect, effect.hits))
        table.put("protect_odds", effect.protect_chance)
        if not effect.protect_chance:  # It may shield the ally.
            ally = self._risk(self._matchups.ally(effect.user))
            table.put("ally_takes", ally.takes_sum)
            table.put("ally_koed", ally.koed_most)

    def _describe_attack(self, effect: Effect) -> None:
        table, matchups, user, move = self._table, self._matchups, effect.user, effect.move
        on_foes = [hit for hit in effect.hits if hit.target.side is not user.side]
        deals = knocks_out = overkill = stops_damage = stops_ko = 0.0
        for hit in effect.hits:
            victim = hit.target
            if victim.side is user.side:
                table.put("ally_damage", hit.dealt)
                table.put("ally_ko", hit.ko)
                continue
            dealt_column, ko_column = _FOE_COLUMNS[victim is matchups.foe_slots[1]]
            table.put(dealt_column, hit.dealt / victim.hp)
            table.put(ko_column, hit.ko)
            deals, knocks_out = deals + hit.dealt * hit.accuracy, knocks_out + hit.ko * hit.accuracy
            overkill = min(2.0, hit.most / victim.hp) / 2
            stops = max(hit.ko, hit.flinch) * matchups.acts_first(user, move.priority, victim)
            their_damage, their_ko = self._menace(victim) if stops else (0.0, 0.0)
            stops_damage += stops * their_damage
            stops_ko += stops * their_ko
        if not on_foes:
            is_useful = effect.failure is None and is_useful_on_ally(effect)
            table.put("futile", not is_useful)
            return
        table.put("deals", deals)
        table.put("ko", knocks_out)
        table.put("overkill", overkill)
        table.put("stops_damage", stops_damage)
        table.put("stops_ko", stops_ko)
        table.put("charges", move.charges)
        if move.target_boosts or move.data.status:
            table.put("speed_gain", speed_gain(effect, on_foes))

    def _menace(self, foe: Fighter) -> tuple[float, float]:
        """Returns the foe's highest damage and knock-out chance against our active Pokémon."""
        dealt = ko = 0.0
        for ours in self._matchups.my_active:
            threat = self._matchups.threat(foe, ours)
            dealt, ko = max(dealt, threat.dealt), max(ko, threat.ko)
        return dealt, ko


def describe_pairs(
    table: FeatureTable, first_row: int, matchups: Matchups, choices: Choices
) -> None:
    """Writes, for team preview, how well each pair of our Pokémon covers the opposing team."""
    team, foes = [matchups.fighters[mon] for mon in matchups.state.mine.party], matchups.foes
    deals = [[matchups.threat(ours, foe).dealt for foe in foes] for ours in team]
    takes = [[matchups.threat(foe, ours).dealt for foe in foes] for ours in team]
    for slot in range(2):
        for option in choices.slots[slot]:
            one, other = option.members[0], option.members[1]
            best_dealt = least_taken = 0.0
            for foe in range(len(foes)):
                best_dealt += max(deals[one][foe], deals[other][foe])
                least_taken += min(takes[one][foe], takes[other][foe])
            table.start_row(first_row + slot * MAX_OPTIONS + option.number)
            table.put("back" if slot else "leads", 1)
            table.put("pair_deals", best_dealt / len(foes))
            table.put("pair_takes", least_taken / len(foes))
            table.put("pair_megas", team[one].species.is_mega + team[other].species.is_mega)
            table.put("pair_weather", _sets_weather(team[one]) + _sets_weather(team[other]))


def _sets_weather(fighter: Fighter) -> int:
    return int(bool(ability_named(fighter.ability_id).weather))
