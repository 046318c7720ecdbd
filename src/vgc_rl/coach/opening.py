"""Opens a position file or a replay, to be analysed or played on from."""

from pathlib import Path

from vgc_rl.coach.positions.as_log import as_log
from vgc_rl.coach.positions.position import FAINTED, IN_THE_BACK, NOT_SEEN, ON_FIELD, StatedSide
from vgc_rl.coach.positions.reading import is_position, read_position
from vgc_rl.coach.review.games import only_game_in
from vgc_rl.coach.review.given_teams import GivenTeam, GivenTeams, merged
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.errors import UserError
from vgc_rl.files import read_text
from vgc_rl.replays.human.decisions import BROUGHT
from vgc_rl.replays.human.log_text import is_log
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.usage_tally import Member
from vgc_rl.teams.written import MOVES, TEAM_SIZE, TeamText

SUFFIXES = ("", ".txt", ".md")
MAX_BYTES = 64 * 1024


def open_game(
    library: TeamLibrary, path: Path, side: str | None, given: GivenTeams
) -> tuple[OpenedReplay, int]:
    """Returns the game and the turn to start from: a position file's own turn, or else 1."""
    may_be_one = (
        path.is_file() and path.suffix.lower() in SUFFIXES and path.stat().st_size <= MAX_BYTES
    )
    text = read_text(path, MAX_BYTES) if may_be_one else ""
    if is_log(text) or not is_position(text):
        log = only_game_in(path).log
        return OpenedReplay.of(log, library.usage, side, given, to_play_on=True), 1
    if side:
        raise UserError("A position file says which side is yours, so leave out --side.")
    return open_position(library, text, str(path), given)


def open_position(
    library: TeamLibrary, text: str, source: str, given: GivenTeams
) -> tuple[OpenedReplay, int]:
    dex, teams = library.dex, []
    position = read_position(dex, text, source)
    for label, side, file in zip(("You", "Foe"), position.sides, given, strict=True):
        try:
            _require_possible(side, is_mine=label == "You")
            teams.append(_team_of(library, side, file, position.open_sheets))
        except UserError as error:
            raise UserError(f"{source}, under `{label}:`. {error}") from error
    log = as_log(dex, position, [team.members for team in teams])
    return OpenedReplay.of(log, library.usage, "p1", GivenTeams(*teams), True), position.turn


def _require_possible(side: StatedSide, is_mine: bool) -> None:
    places = [mon.where for mon in side.pokemon]
    brought, left = len(places) - places.count(NOT_SEEN), BROUGHT - places.count(FAINTED)
    if brought > BROUGHT:
        raise UserError(f"Only {BROUGHT} are brought. Mark those that never came in `{NOT_SEEN}`.")
    if not left:
        raise UserError("All four have fainted, so the game is over.")
    if places.count(ON_FIELD) != min(2, left):
        raise UserError(f"Put {ON_FIELD} before each that is on the field: {min(2, left)} in all.")
    if sum(mon.has_gimmick for mon in side.pokemon) > 1:
        raise UserError("Only one Pokémon of a side can Mega Evolve or Terastallize.")
    if IN_THE_BACK in places and not is_mine:
        raise UserError(f"You cannot know who is {IN_THE_BACK}. Write `{NOT_SEEN}`.")


def _team_of(
    library: TeamLibrary, side: StatedSide, file: GivenTeam | None, is_open: bool
) -> GivenTeam:
    """Returns the side's team: the stated Pokémon, then any others from its team file."""
    dex = library.dex
    others = {dex.species[each.species].number: each for each in (file.members if file else ())}
    stated = library.members_in(TeamText(sets=[mon.set for mon in side.pokemon]))
    members = []
    for mon, member in zip(side.pokemon, stated, strict=True):
        if "item" not in mon.set and not member.moveset.item:
            member = member._replace(moveset=member.moveset._replace(item=None))
        if listed := others.pop(dex.species[member.species].number, None):
            member = _agreed(dex, member, listed, mon.line)
        members.append(_with_gimmick(dex, member, mon.line) if mon.has_gimmick else member)
    members += others.values()
    if len(members) != TEAM_SIZE:
        advice = f" with those of {file.source}" if file else ""
        raise UserError(
            f"It has {len(members)} Pokémon{advice}, and a team has {TEAM_SIZE}. List them all, or "
            "give the team's file."
        )
    sets = [member.moveset for member in members]
    if is_open and not all(each.ability and each.moves for each in sets):
        raise UserError("With open sheets, give each one's item, ability and moves.")
    is_whole = is_open or bool(file and file.is_whole)
    back = (
        m.species for m, mon in zip(members, side.pokemon, strict=False) if mon.where == IN_THE_BACK
    )
    return GivenTeam(members, "the position", is_whole, tuple(back))


def _agreed(dex: Dex, stated: Member, listed: Member, line: int) -> Member:
    member, name = merged(listed, stated), dex.species[listed.species].name
    if len(member.moveset.moves) > MOVES:
        move = dex.moves[member.moveset.moves[-1]].name
        raise UserError(f"Line {line} gives {name} {move}, which it lacks in the team's file.")
    parts = ("item", "ability", "nature", "Tera type")
    for part, own, kept in zip(parts, stated.moveset[:-1], member.moveset[:-1], strict=True):
        if own not in (None, kept):
            raise UserError(f"Line {line} gives {name} another {part} than the team's file does.")
    return member


def _with_gimmick(dex: Dex, member: Member, line: int) -> Member:
    """Checks that `member` can use the gimmick, and infers its Mega Stone if only one fits."""
    name, moveset = dex.species[member.species].name, member.moveset
    if not dex.is_champions:
        if not moveset.tera_type:
            raise UserError(f"Line {line} needs the Tera type of {name}, as in `Tera Fire`.")
        return member
    stones = [item.id for item in dex.items.values() if member.species in item.megas]
    fitting = [stone for stone in stones if moveset.item in (None, stone)]
    if len(fitting) != 1:
        cause = "has several Mega Stones, so name one" if fitting else "cannot Mega Evolve as given"
        raise UserError(f"On line {line}, {name} {cause}.")
    return member._replace(moveset=moveset._replace(item=fitting[0]))
