"""Reads the order that a poke-env player would send to a server, as one of a seat's choices."""

import random
import re

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import PASS, Kind, Option
from vgc_rl.config import to_id
from vgc_rl.showdown.simulator import Request

_GIMMICKS = {"mega", "terastal", "terastallize"}
_BROUGHT = 4


def read_order(message: str, seat: Seat, request: Request, mega: bool = False) -> JointAction:
    """Parses an order. A slot whose order is illegal plays Showdown's default. With `mega`, it Mega
    Evolves whenever it can."""
    orders = [order.strip() for order in message.removeprefix("/choose ").split(",")]
    if len(orders) == 1:  # Showdown passes by itself for a slot that has nothing to do.
        orders = ["pass", *orders] if seat.choices.slots[0] == (PASS,) else [*orders, ""]
    indices, claimed, intended = [], 0, True
    for options, order in zip(seat.choices.slots, orders, strict=False):
        free = [option for option in options if not option.claims & claimed]
        option = free[0] if len(options) == 1 else _matching(free, order, request, mega)
        if option is None:
            option, intended = _default(free, seat.rng), False
        claimed |= option.claims
        indices.append(options.index(option))
    return JointAction(indices[0], indices[1], intended)


def read_lineup(message: str, seat: Seat) -> JointAction:
    """Parses a lineup as Showdown does: the first four, padded in team order if too short."""
    given = re.findall(r"\d", message)[:_BROUGHT]
    lineup = [*given, *(place for place in "1234" if place not in given)][:_BROUGHT]
    try:
        return JointAction(*seat.choices.find(f"team {''.join(lineup)}"))
    except ValueError:
        return JointAction(*seat.choices.find("team 1234"), intended=False)


def _matching(options: list[Option], order: str, request: Request, mega: bool) -> Option | None:
    """The option that plays `order`, if Showdown would accept it."""
    verb, _, rest = order.partition(" ")
    if verb == "move":
        return _move(options, rest.split(), mega)
    if verb == "switch":
        switches = (option for option in options if option.kind is Kind.SWITCH)
        return next((o for o in switches if to_id(rest) in _names(request, o.members[0])), None)
    return next((o for o in options if o.kind is Kind.PASS), None) if verb == "pass" else None


def _names(request: Request, place: int) -> tuple[str, ...]:
    member = request["side"]["pokemon"][place]
    name, species = member["ident"].partition(": ")[2], member["details"].partition(",")[0]
    return str(place + 1), to_id(name), to_id(species)


def _move(options: list[Option], words: list[str], mega: bool) -> Option | None:
    """Parses `words`: a move's name or number, then its target and gimmick in either order."""
    target, gimmick = 0, False
    while len(words) > 1 and (words[-1] in _GIMMICKS or re.fullmatch(r"[-+]?\d", words[-1])):
        word = words.pop()
        target, gimmick = (target, True) if word in _GIMMICKS else (int(word), gimmick)
    name = to_id("".join(words))
    same = [
        o
        for o in options
        if o.kind is Kind.MOVE and name in (o.move, o.text.split()[1]) and o.target in (target, 0)
    ]
    gimmick |= mega and any(option.text.endswith("mega") for option in same)
    return next((option for option in same if option.gimmick == gimmick), None)


def _default(options: list[Option], rng: random.Random) -> Option:
    """What Showdown plays for `default`: the first move, at a random foe, or the first switch."""
    first = options[0]
    at_foes = [o for o in options if o.move == first.move and o.target > 0 and not o.gimmick]
    return rng.choice(at_foes) if at_foes else first
