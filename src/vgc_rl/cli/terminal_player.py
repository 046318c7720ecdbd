"""An agent that asks a person at the terminal for each choice."""

import functools
import itertools
from collections.abc import Callable, Sequence

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import Kind, Option, aims_of, meaning_of
from vgc_rl.battle.state import BattleState
from vgc_rl.reporting.board import board
from vgc_rl.reporting.narration import describe_option, narrate

Ask = Callable[[str], str]


class Forfeit(BaseException):
    """Raised when the person quits. The arena would treat an `Exception` as a failed battle."""


class TerminalPlayer:
    def __init__(self, hint: Callable[[Seat], str]) -> None:
        self.seat: Seat | None = None
        self._hint, self._steps_told = hint, 0

    def tell(self, seat: Seat) -> None:
        for step in seat.steps[self._steps_told :]:
            print("\n".join(["", *narrate(step.lines, seat.role)]))
        self._steps_told = len(seat.steps)

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        [seat] = seats
        self.seat = seat
        self.tell(seat)
        print(f"\n{board(seat.state)}")
        ask = functools.partial(_ask, hint=functools.cache(lambda: self._hint(seat)))
        if seat.choices.slots[0][0].kind is Kind.LEADS:
            return [_ask_lineup(seat, ask)]
        while True:
            first = _ask_option(seat, ask, 0, claimed=0)
            if first is not None:
                second = _ask_option(seat, ask, 1, seat.choices.slots[0][first].claims)
                if second is not None:
                    return [JointAction(first, second)]


def _ask_lineup(seat: Seat, ask: Ask) -> JointAction:
    while True:
        answer = ask("\nBring four, the leads first (such as 1234)")
        try:
            return JointAction(
                *seat.choices.find(f"team {''.join(answer.replace(',', ' ').split())}")
            )
        except ValueError:
            print(f"Give four different numbers from 1 to {len(seat.state.mine.party)}.")


def _ask_option(seat: Seat, ask: Ask, slot: int, claimed: int) -> int | None:
    """Asks for a slot's option. Returns its index, or None to restart the turn's choices."""
    options, numbers = seat.choices.slots[slot], _menu_numbers(seat.state, slot)
    free = [option for option in options if not option.claims & claimed]
    if len(distinct := _distinct(seat.state, free)) == 1:
        return options.index(free[0])
    print()
    listed = [option for option in distinct if not option.gimmick]
    for option in sorted(listed, key=numbers):
        print(f"{numbers(option):>3}  {_label(seat, slot, option)}")
    by_answer, prompt = {}, "Number"
    for option in free:
        letter = option.text.rpartition(" ")[2][0] * option.gimmick
        by_answer[f"{numbers(option)}{letter}"] = option
        if letter:
            prompt = f"Number; add {'m to Mega Evolve' if letter == 'm' else 't to Terastallize'}"
    if slot and len(_distinct(seat.state, seat.choices.slots[0])) > 1:
        prompt += "; b goes back"
    while (answer := ask(prompt).replace(" ", "")) != "b":
        if answer in by_answer:
            return options.index(by_answer[answer])
        print("That is not on offer. Give one of the numbers in the list.")
    return None


def _distinct(state: BattleState, options: Sequence[Option]) -> list[Option]:
    """Returns the first of each group of options that have the same effect."""
    is_one_foe, by_effect = len(state.foe.standing()) < 2, dict[object, Option]()
    for option in options:
        by_effect.setdefault(meaning_of(option, is_one_foe), option)
    return list(by_effect.values())


def _menu_numbers(state: BattleState, slot: int) -> Callable[[Option], int]:
    """Returns a function that gives each option's menu number, with moves before switches.

    An option keeps its number all game, so a menu may have gaps.
    """
    party = state.mine.party
    moves = [state.dex.moves[move] for move in party[slot].pp]
    firsts = list(itertools.accumulate((len(aims_of(m.target, slot)) for m in moves), initial=1))
    team = sorted(party, key=lambda mon: mon.index)

    def number_of(option: Option) -> int:
        if option.kind is Kind.SWITCH:
            coming = team.index(party[option.members[0]])
            return coming + (1 if "forceSwitch" in state.request else firsts[-1])
        for move, first in zip(moves, firsts, strict=False):
            if move.id == option.move:
                aims = aims_of(move.target, slot)
                return first + (aims.index(option.target) if option.target in aims else 0)
        return 0

    return number_of


def _label(seat: Seat, slot: int, option: Option) -> str:
    state = seat.state
    label = describe_option(state, slot, option) or "Leave this slot empty"
    if move := state.dex.moves.get(option.move):
        pp = state.mine.party[slot].pp.get(move.id)
        return f"{label:<58}{move.type:<9}{'' if pp is None else f'{pp} PP'}"
    return label


def _ask(prompt: str, hint: Callable[[], str]) -> str:
    try:
        while (answer := input(f"{prompt}; ? hints; q forfeits: ").strip().lower()) == "?":
            print(f"\n{hint()}\n")
    except EOFError:
        raise Forfeit from None
    if answer in ("q", "quit"):
        raise Forfeit
    return answer
