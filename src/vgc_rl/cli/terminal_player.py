"""A person in the terminal, as an agent."""

import functools
from collections.abc import Callable, Sequence

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import Kind, Option, meaning_of
from vgc_rl.reporting.board import board
from vgc_rl.reporting.narration import describe_option, narrate

Ask = Callable[[str], str]


class Forfeit(BaseException):
    """Not an `Exception`, which the arena would take for a fault of the battle."""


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
    """The option's index, or None to start the turn's choices again."""
    options = seat.choices.slots[slot]
    is_one_foe, by_effect = len(seat.state.foe.standing()) < 2, dict[object, Option]()
    for option in options:
        if not option.claims & claimed:
            by_effect.setdefault(meaning_of(option, is_one_foe), option)
    free = list(by_effect.values())
    if len(free) == 1:
        return options.index(free[0])
    listed = [option for option in free if not option.gimmick]
    by_answer = {str(number): option for number, option in enumerate(listed, start=1)}
    print()
    for number, option in by_answer.items():
        print(f"{number:>3}  {_label(seat, slot, option)}")
    prompt = "Number"
    for option in (option for option in free if option.gimmick):
        plain, _, gimmick = option.text.rpartition(" ")
        number = str(1 + [each.text for each in listed].index(plain))
        by_answer[number + gimmick[0]] = option
        prompt = f"Number; add {'m to Mega Evolve' if gimmick == 'mega' else 't to Terastallize'}"
    while (answer := ask(prompt + "; b goes back" * slot).replace(" ", "")) != "b":
        if answer in by_answer:
            return options.index(by_answer[answer])
        print(f"That is not on offer. Give a number from 1 to {len(listed)}.")
    return None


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
