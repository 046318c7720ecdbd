"""A battle's lines and choices in plain words, from one side's point of view."""

from collections.abc import Iterable

from vgc_rl.battle.choices import Choices, Kind, Option
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker.line import Line
from vgc_rl.showdown.protocol import share_of

STATUSES = {
    "brn": "burned",
    "par": "paralysed",
    "psn": "poisoned",
    "tox": "badly poisoned",
    "slp": "asleep",
    "frz": "frozen",
}
STATS = {
    "atk": "Attack",
    "def": "Defense",
    "spa": "Sp. Atk",
    "spd": "Sp. Def",
    "spe": "Speed",
    "accuracy": "accuracy",
    "evasion": "evasion",
}
_WEATHERS = {"RainDance": "Rain", "SunnyDay": "Harsh sunlight", "Snowscape": "Snow"}
_UNPROMPTED = ("-mega", "-terastallize")
_EFFECTS = {
    "axekick": "Axe Kick",
    "drain": "drained HP",
    "flinch": "flinched",
    "gem": "Gem",
    "healreplacement": "healing",
    "highjumpkick": "High Jump Kick",
    "lockedmove": "rampage",
    "mindblown": "Mind Blown",
    "nopp": "no PP left",
    "protosynthesis": "Protosynthesis",
    "quarkdrive": "Quark Drive",
    "recharge": "recharging",
    "stealeat": "eaten by the attacker",
    "steelbeam": "Steel Beam",
    "stockpile": "Stockpile",
    "supercellslam": "Supercell Slam",
    "trapped": "trapping",
    "typeadd": "an added type",
    "typechange": "the change of type",
    **{f"fallen{count}": "Supreme Overlord" for count in range(6)},
    **{f"perish{count}": f"perish count {count}" for count in range(4)},
    **{f"stockpile{count}": f"Stockpile {count}" for count in range(1, 4)},
    **{f"protosynthesis{stat}": f"Protosynthesis ({name})" for stat, name in STATS.items()},
    **{f"quarkdrive{stat}": f"Quark Drive ({name})" for stat, name in STATS.items()},
}
"""Display names for the effects that Showdown's log gives only as ids."""
_WORDS = STATUSES | STATS | _EFFECTS

# {0} and {1} are the line's arguments.
_SENTENCES = {
    "switch": "{0} came in.",
    "drag": "{0} was dragged in.",
    "replace": "The Illusion broke: it is {0}.",
    "swap": "{0} changed places with its ally.",
    "faint": "{0} fainted.",
    "cant": "{0} could not move: {1}.",
    "-damage": "{0} fell to {1}.",
    "-heal": "{0} healed to {1}.",
    "-sethp": "{0} is at {1}.",
    "-status": "{0} is {1}.",
    "-curestatus": "{0} is no longer {1}.",
    "-boost": "{0}: {1} +{2}.",
    "-unboost": "{0}: {1} -{2}.",
    "-setboost": "{0}: {1} set to {2}.",
    "-clearboost": "{0} lost its stat changes.",
    "-clearnegativeboost": "{0} got its lowered stats back.",
    "-clearallboost": "All stat changes were cleared.",
    "-copyboost": "{0} copied the stat changes of {1}.",
    "-crit": "A critical hit on {0}!",
    "-supereffective": "Super effective on {0}.",
    "-resisted": "Not very effective on {0}.",
    "-immune": "{0} was not affected.",
    "-miss": "{0} missed {1}.",
    "-fail": "It failed.",
    "-hitcount": "It hit {1} times.",
    "-prepare": "{0} is charging {1}.",
    "-mega": "{0} Mega Evolved.",
    "-terastallize": "{0} Terastallized into the {1} type.",
    "-formechange": "{0} became {1}.",
    "-transform": "{0} transformed into {1}.",
    "-ability": "{0} has {1}.",
    "-item": "{0} holds {1}.",
    "-enditem": "{0} used up or lost its {1}.",
    "-activate": "{0}: {1} took effect.",
    "-block": "{0} was shielded by {1}.",
    "-singleturn": "{0}: {1} is up.",
    "-start": "{0}: {1} began.",
    "-end": "{0}: {1} ended.",
    "-fieldstart": "{0} began.",
    "-fieldend": "{0} ended.",
    "-fieldactivate": "{0} took effect.",
    "-sidestart": "{1} began on {0}.",
    "-sideend": "{1} ended on {0}.",
    "-message": "{0}",
    "error": "That is not possible: {0}",
    "tie": "The battle is a tie.",
}
_SENTENCES_BY_EFFECT = {
    ("-singleturn", "Protect"): "",
    ("-activate", "Protect"): "{0} protected itself.",
    ("-activate", "confusion"): "{0} is confused.",
    ("-start", "confusion"): "{0} became confused.",
    ("-end", "confusion"): "{0} is no longer confused.",
    ("-miss", ""): "{0} missed.",
}


def narrate(lines: Iterable[str], role: str) -> list[str]:
    """Returns sentences for protocol lines, with consequences indented under their causes."""
    sentences = []
    for text in lines:
        line = Line(text.split("|"))
        if "silent" not in line.tags and (sentence := _sentence(line, role)):
            if line.source and line.kind != "move":
                sentence = f"{sentence[:-1]} ({word(line.source, role)})."
            indent = "  " * (line.kind.startswith("-") and line.kind not in _UNPROMPTED)
            sentences.append(indent + sentence[0].upper() + sentence[1:])
    return sentences


def _sentence(line: Line, role: str) -> str:
    words = [word(argument, role) for argument in line.args] + ["", "", ""]
    if line.kind == "move":
        is_aimed = words[2] not in ("", words[0]) and not line.tags.keys() & {"spread", "notarget"}
        return f"{words[0]} used {words[1]}{f' on {words[2]}' if is_aimed else ''}."
    if line.kind == "cant" and "of" in line.tags:  # The first argument is then the blocker.
        return f"{words[0]}'s {words[1]} blocked {word(line.tags['of'], role)}'s {words[2]}."
    if line.kind in ("-boost", "-unboost") and words[2] == "0":
        return f"{words[0]}: {words[1]} can go no further."
    if line.kind == "-enditem" and "weaken" in line.tags:  # A line before says that it was eaten.
        return ""
    if line.kind == "-start" and line.args[1].startswith("perish"):
        return f"{words[0]}: {words[1]}."
    if line.kind == "-start" and line.args[1] == "typechange" and words[2]:
        return f"{words[0]} became the {words[2]} type."
    if line.kind == "-weather" and "upkeep" not in line.tags:
        weather = line.args[0]
        return (
            "The weather cleared." if weather == "none" else f"{_WEATHERS.get(weather, weather)}."
        )
    if line.kind == "win":
        return "Our side won." if line.args[0] == role else "The foe won."
    if line.kind in ("-damage", "-heal", "-sethp"):
        words[1] = health(line.args[1])
    elif line.kind == "error":
        words[0] = line.tags.get("Unavailable choice", "")
    general = _SENTENCES.get(line.kind, "")
    return _SENTENCES_BY_EFFECT.get((line.kind, words[1]), general).format(*words)


def word(argument: str, role: str) -> str:
    owner, _, name = argument.partition(": ")
    if name and owner in ("p1", "p2") and name == owner:
        return "our side" if owner == role else "the foe's side"
    if name and owner[:2] in ("p1", "p2"):
        return name if owner[:2] == role else f"the foe's {name}"
    return _WORDS.get(argument) or name or argument


def health(condition: str) -> str:
    return f"{max(0.01, share):.0%}" if (share := share_of(condition)) else "0%"


def describe_choice(
    state: BattleState, choices: Choices, first: int, second: int, whose: str = "our"
) -> str:
    """Returns both slots' options in words. `whose` is the possessive for a target on this side."""
    options = enumerate((choices.slots[0][first], choices.slots[1][second]))
    parts = (describe_option(state, slot, option, whose) for slot, option in options)
    return "; ".join(filter(None, parts)) or "Pass"


def describe_option(state: BattleState, slot: int, option: Option, whose: str = "our") -> str:
    """Returns one slot's option in words, or an empty string for a pass."""
    party = state.mine.party
    names = " and ".join(party[member].base.name for member in option.members)
    if option.kind in (Kind.LEADS, Kind.BACK):
        return f"Lead with {names}" if option.kind is Kind.LEADS else f"{names} behind"
    if option.kind is Kind.SWITCH:
        return f"{party[slot].base.name}: switch to {names}" if party[slot].hp else f"Send {names}"
    if option.kind is Kind.PASS:
        return ""
    move = state.dex.moves.get(option.move)
    text = f"{party[slot].base.name}: {move.name if move else 'recharge'}"
    if option.target:
        side = state.foe if option.target > 0 else state.mine
        mon, own = side.active[abs(option.target) - 1], "" if option.target > 0 else f"{whose} "
        if option.target > 0 and not (mon and mon.hp):  # Showdown aims at the other foe instead.
            mon = next(iter(side.standing()), None)
        text += f" on {own}{mon.species.name}" if mon and mon.hp else " on a fainted ally"
    if option.gimmick:
        text += " (Mega)" if option.text.endswith("mega") else " (Tera)"
    return text
