"""Splits a goal into phrases that each have a meaning, such as a species, a move or "+1"."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from vgc_rl.config import to_id
from vgc_rl.showdown.dex import STATS, Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teambuilding.calculator import EFFECTS, TERRAINS, WEATHERS
from vgc_rl.teambuilding.goals import Aim
from vgc_rl.teams.spreads import stat_named

LONGEST_NAME = 4
"""Maximum length of a phrase, in words."""

_TOKEN = re.compile(r"(?<!\w)[+-]\d\b|[\d.]+%|\d+/16\b|\d+[+-](?!\w)|[^\W_]+(?:'[^\W_]+)?|[♀♂]")
_SYNONYMS: dict[str, dict[Any, str]] = {
    "aim": {
        Aim.SURVIVE: "survive survives live lives tank avoid avoidthe avoidtheohko avoidtheko",
        Aim.KNOCK_OUT: "knockout knocksout ko kos ohko ohkos kill",
        Aim.OUTSPEED: "outspeed outspeeds outrun fasterthan",
        Aim.UNDERSPEED: "underspeed underspeeds slowerthan",
    },
    "item": {
        "": "noitem",
        "assaultvest": "av",
        "boosterenergy": "booster",
        "choiceband": "band banded cb",
        "choicescarf": "scarf scarfed",
        "choicespecs": "specs",
        "focussash": "sash",
        "lifeorb": "lo",
    },
    "move": {"closecombat": "cc", "dracometeor": "draco", "earthquake": "eq"},
    "status": {"brn": "burned burnt", "par": "paralysed paralyzed", "psn": "poisoned"},
    "effect": {"intimidate": "intimidated afterintimidate"},
    "flag": {
        "critical": "crit critical criticalhit",
        "alone": "singletarget",
        "twice": "twice two 2hko",
        "slowest": "minspeed minimumspeed",
        "no IVs": "0iv 0ivs 0speiv 0speivs 0speediv 0speedivs",
    },
    "weather": {"": "noweather"},
    "terrain": {"": "noterrain"},
    "owner": {"my": "my our", "its": "its their"},
    "filler": {
        None: "a an the with from by in under at and of time using holding through be always nature"
    },
}
_TYPES = (
    "Normal Fire Water Electric Grass Ice Fighting Poison Ground Flying Psychic Bug Rock Ghost "
    "Dragon Dark Steel Fairy Stellar"
)


class Phrase(NamedTuple):
    kind: str
    value: Any
    text: str = ""


def phrases_in(showdown: Showdown, dex: Dex, text: str) -> Iterator[Phrase]:
    """Yields the longest known phrase at each position. An unknown word raises `LookupError`."""
    plain = text.replace("\u2019", "'").replace("\u2212", "-")
    words = [word.removesuffix("'s") for word in _TOKEN.findall(plain)]
    sizes = range(LONGEST_NAME, 0, -1)
    spans = {" ".join(words[n : n + size]) for n in range(len(words)) for size in sizes}
    species = set(showdown.call("speciesAmong", format=dex.format, texts=sorted(spans)))
    vocabulary = _vocabulary(dex)
    while words:
        for part in (words[:size] for size in sizes if size <= len(words)):
            span = " ".join(part)
            found = _numbered(part) or _word(vocabulary, span)
            if not found and span in species and not _has_loose_end(vocabulary, part):
                found = Phrase("species", span)
            if found:
                yield found._replace(text=span)
                del words[: len(part)]
                break
        else:
            raise LookupError(words[0])


def _word(vocabulary: dict[str, Phrase], span: str) -> Phrase | None:
    """Looks up `span`, also restoring the "'s" that was stripped from names such as King's Rock."""
    first, _, rest = span.partition(" ")
    if not span.isascii() or re.search(r"[+%-]", span):
        return None
    return vocabulary.get(to_id(span)) or vocabulary.get(to_id(f"{first}s{rest}") if rest else "")


def _has_loose_end(vocabulary: dict[str, Phrase], words: list[str]) -> bool:
    """Whether `words` start with a number, or start or end with a filler or Tera word.

    Showdown ignores signs, words such as "of", and Tera in a species' name, so such a span would
    wrongly match a species.
    """
    ends = (vocabulary.get(to_id(word)) for word in (words[0], words[-1]))
    has_number = bool(re.match(r"\W?\d", words[0]))
    return has_number or any(end and end.kind in ("filler", "tera") for end in ends)


def _numbered(words: list[str]) -> Phrase | None:
    """Parses phrases such as "+1", "-1 Atk", "32+ Spe", "max HP", "75%", "15/16", "2 fainted"."""
    first, rest = words[0].lower(), " ".join(words[1:])
    stat = stat_named(rest) if rest else None
    if re.fullmatch(r"[+-][0-6]", first) and (not rest or stat in STATS[1:]):
        return Phrase("stage", (int(first), stat))
    if stat and (match := re.fullmatch(r"(\d{1,3})([+-]?)", first)):
        return Phrase("points", (stat, (int(match[1]), match[2])))
    if stat and first == "max":
        return Phrase("points", (stat, (None, "+")))
    if not rest and (match := re.fullmatch(r"(\d+(?:\.\d+)?)(%|/16)", first)):
        chance = float(match[1]) / (100 if match[2] == "%" else 16)
        return Phrase("chance", chance) if 0 < chance <= 1 else None
    if first in ("0", "1", "2", "3") and rest.lower() in ("fainted", "fallen"):
        return Phrase("fainted", int(first))
    return None


@functools.cache
def _vocabulary(dex: Dex) -> dict[str, Phrase]:
    """Returns the known phrases by id. If an id has two meanings, the one added later wins."""
    names = {"ability": dex.abilities, "move": dex.moves, "item": dex.items, "nature": dex.natures}
    names |= {"weather": WEATHERS, "terrain": TERRAINS, "effect": EFFECTS}
    found = {name: Phrase(kind, name) for kind, each in names.items() for name in each if name}
    found |= {short: Phrase("weather", name) for name, short in WEATHERS.items()}
    found |= {to_id(f"tera{name}"): Phrase("tera", name) for name in ["", *_TYPES.split()]}
    for kind, meanings in _SYNONYMS.items():
        found |= {
            w: Phrase(kind, value) for value, words in meanings.items() for w in words.split()
        }
    return found
