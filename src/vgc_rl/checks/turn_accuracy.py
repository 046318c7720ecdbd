"""Compares the prediction of each turn with what Showdown did."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.choices import Option, legal_choices
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import Line
from vgc_rl.checks.predicted_turn import PredictedTurn
from vgc_rl.config import to_id
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.blunders import MUST_FAIL, Blunders
from vgc_rl.rules.damage import damage_range
from vgc_rl.rules.effects import Effect, option_effects
from vgc_rl.rules.hit import Hit
from vgc_rl.rules.matchups import Matchups
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec, prng_seed, start_message

CHECKS = ORDER, TARGETS, FAILURE, DAMAGE, KNOCK_OUT, MUST_FAIL_CLAIM = (
    *("order", "targets", "failure", "damage", "knock_out", "must_fail"),
)
_STOPPED_BY_DICE = ("par", "slp", "frz", "confusion", "Attract")


@dataclass
class Accuracy:
    compared: Counter[str] = field(default_factory=Counter)
    """The number of comparisons, by check."""
    disagreements: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The number of wrong predictions, by check and move."""
    examples: dict[tuple[str, str], str] = field(default_factory=dict)
    ranges: list[tuple[int, int]] = field(default_factory=list)
    """The least and the most damage that was predicted for each hit."""

    def add(self, other: "Accuracy") -> None:
        self.compared += other.compared
        self.disagreements += other.disagreements
        self.examples = other.examples | self.examples
        self.ranges += other.ranges

    def share_right(self, check: str) -> float:
        wrong = sum(count for (kind, _), count in self.disagreements.items() if kind == check)
        return 1 - wrong / self.compared[check]


class _Decision(NamedTuple):
    state: BattleState
    options: tuple[Option, Option]
    must_fail: list[bool]
    """For each slot, whether this side judged its chosen option certain to fail."""


def turn_accuracy(
    showdown: Showdown,
    spec: BattleSpec,
    seats: tuple[Seat, Seat] | list[Seat],
    answers: list[list[str | None]],
    other_dice: int = 0,
) -> Accuracy:
    """Checks a played battle's turns. Each early turn is also replayed with `other_dice` seeds."""
    seeds = [prng_seed(spec.seed + 1 + number) for number in range(other_dice)]
    turns = showdown.call("annotatedTurns", start=start_message(spec), answers=answers, seeds=seeds)
    ours, theirs = (dict(_decisions(seat)) for seat in seats)
    accuracy = Accuracy()
    for turn, stats, lines in turns:
        _Comparison(accuracy, ours[turn], theirs[turn], stats).follow(lines)
    return accuracy


def _decisions(seat: Seat) -> Iterator[tuple[int, _Decision]]:
    state = BattleState(seat.dex, seat.role)
    aims: dict[Pokemon, int] = {}
    for step in seat.steps:
        track(state, step.lines, step.request)
        if not (step.request and "active" in step.request and step.choice) or step.refused:
            continue
        choices = legal_choices(step.request)
        pair = choices.find(step.choice)
        kinds = Blunders(choices, option_effects(Matchups(state), choices)).kinds
        options = []
        for mon, offered, index in zip(state.mine.party, choices.slots, pair, strict=False):
            option = offered[index]
            if "twoturnmove" in mon.volatiles:  # A charging move keeps its original target.
                option = option._replace(target=aims.get(mon, 0))
            aims[mon] = option.target
            options.append(option)
        must_fail = [kinds[slot][index] == MUST_FAIL for slot, index in enumerate(pair)]
        yield step.turn, _Decision(copy_state(state), (options[0], options[1]), must_fail)


class _Action:
    """One Pokémon's turn to move, as Showdown played it."""

    def __init__(self, texts: list[str]) -> None:
        self.texts, self._lines = texts, [Line(text.split("|")) for text in texts]

    def all(self, kind: str) -> list[list[str]]:
        return [line.args for line in self._lines if line.kind == kind]

    def slots(self, kind: str) -> set[str]:
        return {slot for args in self.all(kind)[:1] for slot in args[0].split(",") if slot}

    @property
    def move(self) -> str:
        """The id of the move used, or "" if the Pokémon could not move."""
        return to_id(self.all("move")[0][1]) if self.all("result") and self.all("move") else ""


class _Comparison:
    def __init__(
        self, accuracy: Accuracy, ours: _Decision, theirs: _Decision, stats: list[dict[str, int]]
    ) -> None:
        self._accuracy = accuracy
        self._state = replace(copy_state(ours.state), foe=copy_state(theirs.state).mine)
        for each, true in zip(self._state.mine.active + self._state.foe.active, stats, strict=True):
            if each and each.altered_stats:  # As after Transform, whose stats were guessed.
                each.altered_stats = true
        options, self._claims = {}, {}
        for side, decision in ((self._state.mine, ours), (self._state.foe, theirs)):
            for slot, mon in enumerate(side.party[:2]):
                if mon.hp:
                    options[mon] = decision.options[slot]
                    self._claims[mon] = decision.options[slot].move * decision.must_fail[slot]
        seen = theirs.state.foe.team + ours.state.foe.team
        team = self._state.mine.team + self._state.foe.team
        been_out = {mon for mon, as_seen in zip(team, seen, strict=True) if as_seen.brought}
        self._turn = PredictedTurn(self._state, options, been_out)

    def follow(self, lines: list[str]) -> None:
        starts = [number for number, line in enumerate(lines) if line.startswith("|action|")]
        end = lines.index("|upkeep") if "|upkeep" in lines else len(lines)
        opening = lines[: starts[0]] if starts else []
        self._is_shuffled = any("Quick Claw" in line or "Quick Draw" in line for line in opening)
        self._turn.apply(None, {}, [line for line in opening if "|switch|" not in line])
        for start, stop in zip(starts, [*starts[1:], end], strict=False):
            self._compare(_Action(lines[start:stop]))

    def _note(self, check: str, effect: Effect, is_right: bool, details: str) -> None:
        self._accuracy.compared[check] += 1
        if not is_right:
            key = check, effect.move.data.name
            self._accuracy.disagreements[key] += 1
            self._accuracy.examples.setdefault(key, f"by {effect.user.species.name}, {details}")

    def _slot(self, mon: Pokemon) -> str:
        is_first = mon in self._state.mine.active
        active = (self._state.mine if is_first else self._state.foe).active
        return f"p{2 - is_first}{'ab'[active.index(mon)]}"

    def _compare(self, action: _Action) -> None:
        turn, mon = self._turn, self._state.find(action.all("action")[0][0])
        others = turn.next_effects()
        chosen = others.pop(mon, None)
        if chosen is None:  # It is recharging, or another move has made it act again.
            return turn.apply(None, {}, action.texts)
        self._compare_order(chosen, others)
        effect = turn.start(chosen, action.texts)
        if action.move == self._claims[mon] != "":
            self._note(MUST_FAIL_CLAIM, effect, action.all("result") == [[""]], "it succeeded")
        if action.move != effect.move.id or turn.is_stopped(effect):
            self._compare_stop(effect, action)
            mon.acted_turn = self._state.turn
            return turn.apply(None, {}, action.texts)
        effect = self._compare_targets(effect, action)
        landing = turn.landing(effect) if turn.succeeds(effect, others) else None
        counts = self._compare_results(effect, landing, action)
        turn.note_action(effect)
        turn.apply(None if counts is None else effect, counts or {}, action.texts)

    def _compare_order(self, effect: Effect, others: dict[Pokemon, Effect]) -> None:
        """Checks the move order, except for Speed ties, Quick Claw and the last to move."""
        if others and not self._is_shuffled:
            rival = max(others.values(), key=lambda other: other.order)
            if rival.order != effect.order:
                details = f"it came before {rival.user.species.name}'s {rival.move.data.name}"
                self._note(ORDER, effect, effect.order > rival.order, details)

    def _compare_stop(self, effect: Effect, action: _Action) -> None:
        causes = [args[1] for args in action.all("cant") + action.all("-activate") if args[1:]]
        may_flinch = 0 < self._turn.flinch_chances.get(effect.user.mon, 0) < 1
        if not any(c in _STOPPED_BY_DICE or (c == "flinch" and may_flinch) for c in causes):
            is_right = self._turn.is_stopped(effect) and not action.move
            details = f"it used {action.move}" if action.move else f"it was stopped: {causes}"
            self._note(FAILURE, effect, is_right, details)

    def _compare_targets(self, effect: Effect, action: _Action) -> Effect:
        """Checks the targets. Returns the effect, aimed at the real target if that was random."""
        move, matchups, real = effect.move, effect.matchups, action.slots("targets")
        if not (move.is_single or move.is_spread) or move.charges:
            return effect
        is_random = move.reach == "randomNormal" or effect.user.mon in self._turn.random_aims
        if is_random and move.is_single and len(real) == 1:
            return Effect(matchups, effect.user, move, matchups.fighters[self._state.find(*real)])
        predicted = {self._slot(target.mon) for target in effect.targets}
        details = f"predicted {sorted(predicted)}, really {sorted(real)}"
        self._note(TARGETS, effect, predicted == real, details)
        return effect

    def _compare_results(
        self, effect: Effect, landing: list[Hit] | None, action: _Action
    ) -> dict[Hit, int] | None:
        """How many times each predicted hit struck, or None if the move failed."""
        has_succeeded = action.all("result") == [["ok"]]
        if effect.move.charges and action.all("-prepare") and not action.all("landed"):
            return None
        if landing is not None and 0 < effect.protect_chance < 1:
            return {} if has_succeeded else None
        missed = {args[1][:3] for args in action.all("-miss") if args[1:]}
        hits = {self._slot(hit.target.mon): hit for hit in landing or ()}
        hits = {slot: hit for slot, hit in hits.items() if slot not in missed or hit.accuracy == 1}
        succeeds = bool(hits) if effect.targets else landing is not None
        succeeds = succeeds and not effect.move.charges
        is_right = set(hits) == action.slots("landed") if effect.targets else True
        names = ", ".join(target.species.name for target in effect.targets) or "no target"
        details = f"at {names}, it {'succeeded' if has_succeeded else 'failed'}"
        self._note(FAILURE, effect, is_right and succeeds == has_succeeded, details)
        counts = {
            hit: self._compare_damage(effect, hit, slot, action) for slot, hit in hits.items()
        }
        for slot, dealt, _ in action.all("dealt"):
            if slot not in hits:
                self._note(DAMAGE, effect, False, f"at {names}, it dealt {dealt} unforeseen")
        return counts if succeeds else None

    def _compare_damage(self, effect: Effect, hit: Hit, slot: str, action: _Action) -> int:
        """Checks a hit's damage and knock-out, and returns how many times it struck."""
        user, target = effect.user, hit.target
        through = self._turn.share_through(effect, target)
        dealt = [(int(hp), crit == "true") for at, hp, crit in action.all("dealt") if at == slot]
        for number, (hp, is_critical) in enumerate(dealt):
            move = effect.move
            if is_critical:
                move = ActiveMove(user.traits, replace(move.data, always_crits=True))
            least, most = damage_range(move, user, target, len(effect.targets) > 1, number)
            least, most = int(least * through), int(most * through + 0.9)
            details = f"on {target.species.name}, predicted {least} to {most}, really {hp}"
            self._note(DAMAGE, effect, least <= hp <= most, details)
            self._accuracy.ranges.append((least, most))
        is_as_expected = len(dealt) == effect.move.hits or hit.ko == 1 == len(dealt)
        is_plain = through == 1 and not any(is_critical for _, is_critical in dealt)
        if is_as_expected and is_plain and hit.ko in (0, 1):
            blows = [line for line in action.texts if line.startswith(f"|-damage|{slot}")]
            is_out = any(line.endswith("|0 fnt") for line in blows)
            details = f"{target.species.name} {'fainted' if is_out else 'lived'}"
            self._note(KNOCK_OUT, effect, is_out == bool(hit.ko), details)
        return len(dealt)
