"""Scores a pair of options by playing the turn out in expectation, in speed order."""

from typing import Final

from vgc_rl.agents.fuzzy.lineup import Scores
from vgc_rl.agents.fuzzy.plans import KNOCK_OUT, Plan, foe_plans, our_plan
from vgc_rl.agents.fuzzy.side_effects import stalling_value
from vgc_rl.battle.choices import Choices
from vgc_rl.rules.damage import ALL_BUT_ONE_HP, MEAN_ROLL, ko_chance
from vgc_rl.rules.matchups import Matchups

SHORTLIST: Final = 5
OWN_LOSSES: Final = 0.8
"""Weight of our losses, which are guessed, against theirs, which we choose."""
ONLY_DELAYED: Final = 0.55
"""The fraction of a hit that Protect only delays rather than prevents, while the partner acts."""


def score_turn(matchups: Matchups, choices: Choices) -> Scores:
    theirs = foe_plans(matchups)
    plans = [
        [our_plan(matchups, slot, option) for option in options]
        for slot, options in enumerate(choices.slots)
    ]
    first, second = (_shortlist(matchups, choices, plans[slot], theirs) for slot in (0, 1))
    return {
        (i, j): _Turn(matchups, plans[0][i], plans[1][j]).play(theirs)
        for i in first
        for j in second
        if choices.allows(i, j)
    }


def _shortlist(
    matchups: Matchups, choices: Choices, plans: list[Plan], theirs: list[Plan]
) -> list[int]:
    """Returns the options that score best alone, plus those needed to combine with a partner."""
    slot = plans[0].place
    idle = Plan(1 - slot, matchups.my_slots[1 - slot])
    alone = [_Turn(matchups, plan, idle).play(theirs) for plan in plans]
    ranked = sorted(range(len(plans)), key=alone.__getitem__, reverse=True)
    options = choices.slots[slot]
    unclaiming = [i for i in ranked if not options[i].claims][:2]  # Legal with any partner.
    helping = [i for i in ranked if (move := plans[i].move) and move.helps]
    return list(dict.fromkeys(ranked[:SHORTLIST] + unclaiming + helping))


class _Turn:
    def __init__(self, matchups: Matchups, *ours: Plan) -> None:
        self.matchups, self.ours = matchups, ours
        self.fighters = [*matchups.my_slots, *matchups.foe_slots]
        for plan in ours:
            self.fighters[plan.place] = plan.fighter
        self.hp = [fighter.hp if fighter else 0.0 for fighter in self.fighters]
        """Each slot's expected HP, given that its Pokémon has not fainted."""
        self.standing = [float(fighter is not None) for fighter in self.fighters]
        self.able = [1.0] * 4
        self.protected = [0.0] * 4
        self.power = [1.0] * 4
        self.wide_guard = False
        self.decoy: int | None = None
        self.score = sum((plan.upfront for plan in ours), 0.0)
        one, other = ours
        self.delayed = ONLY_DELAYED
        shields = [plan for plan in ours if plan.move and plan.move.protects]
        if shields and all(plan in shields or plan.fighter is None for plan in ours):
            # We only protect, so the only gain is from timed effects running down.
            self.delayed = 1.0
            self.score += stalling_value(matchups) * min(plan.chance for plan in shields)
        data = one.move.data if one.move and other.move and one.move.id == other.move.id else None
        if data and (data.field_effect or data.side_condition):
            self.score -= one.payoff + other.payoff  # The second fails, or undoes Trick Room.

    def play(self, theirs: list[Plan]) -> float:
        for plan in sorted((*self.ours, *theirs), key=lambda plan: plan.order, reverse=True):
            chance = plan.chance * self.standing[plan.place] * self.able[plan.place]
            if plan.move is None or not chance:
                continue
            self.score += chance * plan.payoff
            if plan.move.is_attack:
                self._attack(plan, plan.move.is_spread, chance)
            elif plan.move.protects:
                self.protected[plan.place] = chance
            elif plan.move.helps:
                self.power[1 - plan.place] = 1.5
            elif plan.move.guards == "spread":
                self.wide_guard = True
            elif plan.move.redirects:
                self.decoy = plan.place
            elif plan.move.data.status == "slp":
                for target in plan.targets:
                    self.able[target] *= 1 - chance
        return self.score

    def _attack(self, plan: Plan, is_spread: bool, chance: float) -> None:
        if is_spread:
            for target in plan.targets:
                guarded = self.wide_guard and target < 2
                self._strike(plan, target, chance * (ONLY_DELAYED if guarded else 1))
        elif plan.targets:
            target = self.decoy if plan.place >= 2 and self.decoy is not None else plan.targets[0]
            fallen = 1 - self.standing[target]
            self._strike(plan, target, chance)
            if fallen and (target < 2) != (plan.place < 2):  # Retarget to the other foe.
                self._strike(plan, target ^ 1, chance * fallen)

    def _strike(self, plan: Plan, target: int, chance: float) -> None:
        victim, hp = self.fighters[target], self.hp[target]
        if victim is None or hp <= 0:
            return
        assert plan.move and plan.fighter
        hit = self.matchups.hit(plan.move, plan.fighter, victim)
        if not hit.most:
            return
        power = self.power[plan.place]
        holds_on = hit.most == ALL_BUT_ONE_HP and hp == 1
        most = hit.most if holds_on else hit.most * power
        ko = hit.ko if hp == victim.hp and power == 1 else ko_chance(most, hp)
        dealt = min(hp, most * MEAN_ROLL)
        loss = chance * self.standing[target] * (dealt + ko * (KNOCK_OUT + hp - dealt))
        blocked = self.protected[target] * (1 - plan.move.through_protection)
        if target >= 2:
            self.score += loss
        elif plan.place < 2:
            self.score -= loss * (1 - blocked)
        else:
            self.score -= OWN_LOSSES * loss * (1 - blocked * (1 - self.delayed))
        chance *= 1 - blocked
        self.standing[target] *= 1 - chance * ko
        if chance * ko < 1:
            self.hp[target] = max(0.01, hp - dealt * chance * (1 - ko) / (1 - chance * ko))
        self.able[target] *= 1 - chance * hit.flinch
