"""Describes each option by what it would do: damage, knock-outs, order of play and risk."""

from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.fighter import WEATHER_ABILITIES, Fighter
from vgc_rl.battle.futility import is_futile
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.move_use import accuracy_of, priority_of
from vgc_rl.battle.speed_control import speed_gain
from vgc_rl.policy.features import Features
from vgc_rl.showdown.dex import Move


class OptionDescriber:
    def __init__(self, matchups: Matchups) -> None:
        self._matchups, self._state = matchups, matchups.state
        self._risks: dict[Fighter, Features] = {}
        self._pairs: dict[int, Features] = {}

    def describe(self, slot: int, option: Option) -> Features:
        if option.kind is Kind.MOVE:
            features = self._move(slot, option)
        elif option.kind is Kind.SWITCH:
            incoming = self._matchups.fighters.get(self._state.mine.party[option.members[0]])
            features = {"switch": 1.0} | (self._risk(incoming) if incoming else {})
        elif option.kind is Kind.PASS:
            features = {"pass": 1}
        else:
            return self._pair(option) | {"leads" if option.kind is Kind.LEADS else "back": 1}
        features["second_slot"] = slot
        return features

    def _move(self, slot: int, option: Option) -> Features:
        matchups = self._matchups
        user, target = matchups.user(slot, option.gimmick), matchups.target(option)
        features: Features = {"move": 1, **self._risk(user)}
        if option.gimmick:
            features["gimmick"] = 1
        elif user is not matchups.fighters[user.mon]:
            features["forgoes_mega"] = 1
        move = self._state.dex.moves.get(option.move)
        if move is None:  # Recharging.
            return features
        if option.target < 0:
            features["at_ally" if target else "at_empty"] = 1
        elif target:
            features[f"at_foe_{matchups.foe_slots.index(target)}"] = 1
            if target is not matchups.foe_slots[option.target - 1]:
                features["at_empty"] = 1
        if move.id == user.mon.last_move:
            features["repeats"] = 1
        if user.mon.pp.get(move.id) == 1:
            features["last_pp"] = 1
        priority = priority_of(matchups.scene, user, move)
        features["priority"] = priority / 3
        features["accuracy"] = accuracy_of(matchups.scene, user, move)
        order = {foe: matchups.acts_first(user, priority, foe) for foe in matchups.foe_active}
        features["first_mean"] = sum(order.values()) / (len(order) or 1)
        features["before_target"] = order.get(target, 0) if target else 0
        if move.category == "Status":
            self._add_status_move(features, slot, user, move, target)
        else:
            self._add_attack(features, slot, option, user, move, order)
        return features

    def _add_status_move(
        self, features: Features, slot: int, user: Fighter, move: Move, target: Fighter | None
    ) -> None:
        matchups = self._matchups
        if is_futile(matchups.scene, user, move, target):
            features["futile"] = 1
            return
        if move.protects:
            features["protect_odds"] = 3.0**-user.mon.protect_streak
        elif ally := matchups.my_slots[1 - slot]:
            risk = self._risk(ally)
            features["ally_takes"], features["ally_koed"] = risk["takes_sum"], risk["koed_most"]
        features["speed_gain"] = speed_gain(matchups, user, move, [target] if target else [])

    def _add_attack(
        self,
        features: Features,
        slot: int,
        option: Option,
        user: Fighter,
        move: Move,
        order: dict[Fighter, float],
    ) -> None:
        matchups = self._matchups
        attack = matchups.attack(user, move)
        struck, deals, kos, stopped, saved = [], 0.0, 0.0, 0.0, 0.0
        for victim in matchups.victims(slot, option, attack):
            hit = matchups.hit(attack, victim)
            if victim.side is user.side:
                features["ally_damage"], features["ally_ko"] = hit.dealt, hit.ko
            elif hit.dealt:
                struck.append(victim)
                place = matchups.foe_slots.index(victim)
                features[f"deals_{place}"], features[f"ko_{place}"] = hit.dealt / victim.hp, hit.ko
                features["overkill"] = min(2.0, hit.most / victim.hp) / 2
                deals, kos = deals + hit.dealt * attack.accuracy, kos + hit.ko * attack.accuracy
                flinch = (
                    move.effect_chance if move.volatile == "flinch" and victim.can_flinch else 0
                )
                if stop := max(hit.ko, flinch) * order[victim]:
                    threats = [matchups.threat(victim, mine) for mine in matchups.my_active]
                    stopped += stop * max(threat.dealt for threat in threats)
                    saved += stop * max(threat.ko for threat in threats)
        if not struck:
            features["futile"] = 1
            return
        features["deals"], features["ko"] = deals, kos
        if "charge" in move.flags and not attack.skips_charging:
            features["charges"] = 1
        features["stops_damage"], features["stops_ko"] = stopped, saved
        if move.target_boosts or move.status:
            features["speed_gain"] = speed_gain(matchups, user, move, struck)

    def _risk(self, fighter: Fighter) -> Features:
        """What the foes on the field can do to it."""
        if fighter not in self._risks:
            matchups = self._matchups
            most = total = koed = koed_first = 0.0
            for foe in matchups.foe_active:
                dealt, ko, _ = matchups.threat(foe, fighter)
                most, total, koed = max(most, dealt), total + dealt, max(koed, ko)
                koed_first = max(koed_first, ko * (1 - matchups.acts_first(fighter, 0, foe)))
            self._risks[fighter] = {
                "takes_most": most,
                "takes_sum": total,
                "koed_most": koed,
                "koed_first": koed_first,
            }
        return self._risks[fighter]

    def _pair(self, option: Option) -> Features:
        """How well two of ours cover the opposing team between them."""
        if option.claims not in self._pairs:
            matchups, foes = self._matchups, self._matchups.foes
            one, other = (matchups.fighters[self._state.mine.party[i]] for i in option.members)
            threat = matchups.threat
            self._pairs[option.claims] = {
                "pair_deals": sum(max(threat(one, f).dealt, threat(other, f).dealt) for f in foes)
                / len(foes),
                "pair_takes": sum(min(threat(f, one).dealt, threat(f, other).dealt) for f in foes)
                / len(foes),
                "pair_megas": one.species.is_mega + other.species.is_mega,
                "pair_weather": (one.ability in WEATHER_ABILITIES)
                + (other.ability in WEATHER_ABILITIES),
            }
        return self._pairs[option.claims]
