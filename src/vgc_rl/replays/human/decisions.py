"""One player's decisions in a game: what they knew, what they could do, and what they did."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from vgc_rl.battle.choices import Choices, Kind, Option, distinct, legal_choices
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import Line, read_details
from vgc_rl.replays.human.games import ROLES, Game
from vgc_rl.replays.human.labels import Evidence, evidence_in
from vgc_rl.replays.human.requests import RequestWriter
from vgc_rl.replays.human.reveals import RevealedTeam, revealed_teams
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.simulator import Request
from vgc_rl.teams.usage import Moveset, Usage
from vgc_rl.teams.usage_tally import Member

BROUGHT = 4

Phase = Literal["preview", "turn", "replacement"]


class Decision(NamedTuple):
    phase: Phase
    state: BattleState
    """The player's knowledge, valid only until the iterator advances to the next decision."""
    choices: Choices
    fits: list[tuple[int, int]]
    """The legal pairs consistent with the log. Empty if the legal choices were inferred wrongly."""

    @property
    def label(self) -> Literal["full", "partial", "none"]:
        """How fully the log identifies the choice. Pairs with the same effect count as one."""
        if not self.fits or len(self.fits) == len(self.choices.pairs()):
            return "none"
        return "full" if len(distinct(self.state, self.choices, self.fits)) == 1 else "partial"


def players_decisions(
    game: Game, usage: Usage, teams: list[RevealedTeam] | None = None
) -> dict[int, Iterator[Decision]]:
    """Returns each side's decisions, except forced ones.

    A side that may have brought an Illusion is left out: the log does not say who was really on
    the field.
    """
    teams = teams or revealed_teams(usage.dex, game)
    return {
        side: filter(_is_real, all_decisions(game, side, teams, usage))
        for side, team in enumerate(teams)
        if len(team.entered) >= 2 and not may_hide_illusion(usage.dex, team)
    }


def all_decisions(
    game: Game, side: int, teams: list[RevealedTeam], usage: Usage, unplayed_turn: bool = False
) -> Iterator[Decision]:
    """Yields a side's decisions, even forced ones. `unplayed_turn` adds an unplayed last turn."""
    return _Player(game, side, teams, usage).decisions(unplayed_turn)


def _is_real(decision: Decision) -> bool:
    return not decision.choices.only_pair()


def may_hide_illusion(dex: Dex, team: RevealedTeam) -> bool:
    wearers = {
        index
        for index, (species, moveset, _) in enumerate(team.members)
        if "illusion" in ((moveset.ability,) if team.sheet else dex.species[species].abilities)
    }
    return bool(wearers) and len(set(team.entered) - wearers) < BROUGHT


class _Player:
    def __init__(self, game: Game, side: int, teams: list[RevealedTeam], usage: Usage) -> None:
        team = teams[side]
        self._state, self._entered = BattleState(usage.dex, ROLES[side]), team.entered
        self._foe_sets = functools.cache(functools.partial(_completed, teams[1 - side], usage))
        members = completed_members(team, usage)
        own_sheet = f"|showteam|{ROLES[side]}|"
        self._texts = [text for text in game.lines if not text.startswith(own_sheet)]
        self._texts.insert(self._texts.index("|start"), own_sheet + sheet_of(members))
        self._lines = [Line(text.split("|")) for text in self._texts]
        self._transforms = [n for n, line in enumerate(self._lines) if line.kind == "-transform"]
        self._tracked = 0

        # Unseen members of the lineup are sampled for the observations. No label depends on them.
        unseen = [index for index in range(len(members)) if index not in team.entered]
        random.Random(game.id).shuffle(unseen)
        lineup = sorted([*team.entered, *unseen][:BROUGHT])
        self._requests = RequestWriter(self._state, lineup, [each.points for each in members])

    def decisions(self, unplayed_turn: bool) -> Iterator[Decision]:
        lines = self._lines
        starts = [number for number, line in enumerate(lines) if line.kind == "turn"]
        self._track_to(self._texts.index("|start"))
        yield self._decide("preview", self._requests.preview(), self._fits_lineup)
        for start, end in itertools.pairwise([*starts, len(lines)]):
            is_played = any(line.kind in ("move", "switch", "cant") for line in lines[start:end])
            if not (is_played or unplayed_turn):
                continue  # Somebody left before choosing.
            upkeep = next((n for n in range(start, end) if lines[n].kind == "upkeep"), end)
            self._track_to(start + 1)
            evidence = evidence_in(self._state, lines[start + 1 : upkeep])
            locked = [slot for slot in range(2) if evidence[slot].was_locked]
            fits = functools.partial(self._fits_turn, evidence)
            yield self._decide("turn", self._requests.turn(locked), fits)
            chosen = [slot for slot in range(2) if evidence[slot].switched_to is not None]
            yield from self._replacements(start, upkeep, chosen, after_faints=False)
            yield from self._replacements(upkeep, end, [], after_faints=True)

    def _replacements(
        self, start: int, end: int, chosen: list[int], after_faints: bool
    ) -> Iterator[Decision]:
        """Yields replacements. The first switch of a slot in `chosen` was the turn's own choice."""
        state = self._state
        for first, switches in _simultaneous_switches(self._lines, start, end):
            coming = {}
            for line in switches:
                slot = "ab".index(line.args[0][2])
                if line.args[0].startswith(state.role) and slot in chosen:
                    chosen.remove(slot)
                elif line.args[0].startswith(state.role):
                    coming[slot] = read_details(state.dex, line.args[1])[0].number
            if not coming:
                continue
            self._track_to(first)
            fainted = [slot for slot, mon in enumerate(state.mine.active) if mon and not mon.hp]
            request = self._requests.replacement([*coming, *(fainted if after_faints else ())])
            fits = functools.partial(self._fits_replacement, coming)
            yield self._decide("replacement", request, fits)

    def _fits_turn(self, evidence: list[Evidence], slot: int, option: Option) -> bool:
        return evidence[slot].fits(self._state, option)

    def _fits_replacement(self, coming: dict[int, int], slot: int, option: Option) -> bool:
        party = self._state.mine.party
        return coming.get(slot) == next((party[m].base.number for m in option.members), None)

    def _fits_lineup(self, slot: int, option: Option) -> bool:
        if option.kind is Kind.LEADS:
            return list(option.members) == self._entered[:2]
        return set(self._entered[2:]) <= set(option.members)

    def _track_to(self, end: int) -> None:
        for number in self._transforms:
            if self._tracked <= number < end:
                track(self._state, self._texts[self._tracked : number + 1])
                self._tracked = number + 1
                self._learn_copied_set(*map(self._state.find, self._lines[number].args[:2]))
        track(self._state, self._texts[self._tracked : end])
        self._tracked = end

    def _learn_copied_set(self, mon: Pokemon, model: Pokemon) -> None:
        """The player saw the copied moves and ability, even if the foe's sheet was closed."""
        state = self._state
        if mon in state.mine.team and model in state.foe.team and not model.moves_known:
            copied = self._foe_sets()[model.index]
            mon.pp = {move: state.dex.full_pp(move, transformed=True) for move in copied.moves}
            mon.ability = mon.ability or copied.ability

    def _decide(
        self, phase: Phase, request: Request, fits: Callable[[int, Option], bool]
    ) -> Decision:
        track(self._state, [], request)
        choices = legal_choices(request)
        fitting = [
            [n for n, option in enumerate(options) if len(options) == 1 or fits(slot, option)]
            for slot, options in enumerate(choices.slots)
        ]
        pairs = [(first, second) for first, second in itertools.product(*fitting)]
        return Decision(phase, self._state, choices, [p for p in pairs if choices.allows(*p)])


def _simultaneous_switches(
    lines: Sequence[Line], start: int, end: int
) -> list[tuple[int, list[Line]]]:
    """Returns (first line number, lines) for each group of switches chosen at the same time."""
    groups: list[tuple[int, list[Line]]] = []
    places: set[str] = set()
    for number, line in enumerate(lines[start:end], start):
        if line.kind == "switch":
            if not places or line.args[0][:3] in places:
                groups.append((number, []))
                places = set()
            groups[-1][1].append(line)
            places.add(line.args[0][:3])
        elif line.kind in ("move", "cant", "faint"):
            places = set()
    return groups


def completed_members(team: RevealedTeam, usage: Usage) -> list[Member]:
    """Fills in each member with the likeliest values. A spread stays empty if `usage` has none."""
    return [
        Member(species, each, points or usage.spread(species, each.nature) or ())
        for (species, _, points), each in zip(team.members, _completed(team, usage), strict=True)
    ]


def sheet_of(members: Sequence[Member]) -> str:
    """Returns the members packed as in a `showteam` line."""
    return "]".join(_packed(member.species, member.moveset) for member in members)


def _completed(team: RevealedTeam, usage: Usage) -> list[Moveset]:
    dex, held = usage.dex, {member.moveset.item or "" for member in team.members}
    sets = []
    for (species, known, _), unlikely in zip(team.members, team.unlikely_items, strict=True):
        barred = frozenset(() if known.item is not None else held | unlikely)
        guess = usage.likeliest(species, known, barred)
        held.add(guess.item or "")
        own = dex.species[species]
        sets.append(
            guess._replace(
                ability=known.ability
                or (guess.ability if guess.ability in own.abilities else own.abilities[0]),
                tera_type=None if dex.is_champions else guess.tera_type or own.types[0],
                moves=known.moves if team.sheet else guess.moves or ("protect",),
            )
        )
    return sets


def _packed(species: str, moveset: Moveset) -> str:
    item, ability, nature, tera_type = (field or "" for field in moveset[:-1])
    return f"{species}||{item}|{ability}|{','.join(moveset.moves)}|{nature}||||||,,,,,{tera_type}"
