"""The abilities, items and moves that change damage. Showdown keeps these as code, not data."""

from typing import Final

SUN: Final = ("sunnyday", "desolateland")
RAIN: Final = ("raindance", "primordialsea")
SCREENS: Final = ("reflect", "lightscreen", "auroraveil")
FLOATING: Final = ("levitate", "eelevate")
PRIORITY_BLOCKERS: Final = ("armortail", "queenlymajesty", "dazzling")
ALLY_BOOSTS: Final = ("powerspot", "battery", "steelyspirit")
NEED_FULL_HP: Final = ("galewings", "multiscale", "shadowshield", "terashell")
MOLD_BREAKERS: Final = ("moldbreaker", "teravolt", "turboblaze")
RETYPING: Final = {
    "pixilate": "Fairy",
    "refrigerate": "Ice",
    "aerilate": "Flying",
    "galvanize": "Electric",
    "dragonize": "Dragon",
}
FLAG_BOOSTS: Final = {
    "toughclaws": ("contact", 1.3),
    "ironfist": ("punch", 1.2),
    "strongjaw": ("bite", 1.5),
    "megalauncher": ("pulse", 1.5),
    "sharpness": ("slicing", 1.5),
    "punkrock": ("sound", 1.3),
}
TYPE_BOOSTS: Final = {
    ("transistor", "Electric"): 1.3,
    ("dragonsmaw", "Dragon"): 1.5,
    ("rockypayload", "Rock"): 1.5,
    ("steelworker", "Steel"): 1.5,
    ("steelyspirit", "Steel"): 1.5,
    ("firemane", "Fire"): 1.5,
    ("waterbubble", "Water"): 2.0,
}
PINCH_TYPES: Final = {"blaze": "Fire", "torrent": "Water", "overgrow": "Grass", "swarm": "Bug"}
TERRAIN_BOOSTS: Final = {
    "electricterrain": "Electric",
    "grassyterrain": "Grass",
    "psychicterrain": "Psychic",
}
SIGNATURE_ITEMS: Final = {
    **dict.fromkeys(["adamantorb", "adamantcrystal"], ("dialga", ("Dragon", "Steel"))),
    **dict.fromkeys(["lustrousorb", "lustrousglobe"], ("palkia", ("Dragon", "Water"))),
    **dict.fromkeys(["griseousorb", "griseouscore"], ("giratina", ("Dragon", "Ghost"))),
    "souldew": ("lati", ("Dragon", "Psychic")),
}
# A defender's ability, and its multiplier for attacks of a type or with a flag.
GUARDS: Final[dict[str, dict[str, float]]] = {
    **{ability: {"Water": 0.0} for ability in ("waterabsorb", "stormdrain")},
    **{ability: {"Electric": 0.0} for ability in ("voltabsorb", "lightningrod", "motordrive")},
    **{ability: {"Fire": 0.0} for ability in ("flashfire", "wellbakedbody")},
    **{ability: {"Fire": 0.5} for ability in ("heatproof", "waterbubble")},
    "sapsipper": {"Grass": 0.0},
    "eartheater": {"Ground": 0.0},
    "dryskin": {"Water": 0.0, "Fire": 1.25},
    "thickfat": {"Fire": 0.5, "Ice": 0.5},
    "purifyingsalt": {"Ghost": 0.5},
    "fluffy": {"Fire": 2.0, "contact": 0.5},
    "soundproof": {"sound": 0.0},
    "punkrock": {"sound": 0.5},
    "bulletproof": {"bullet": 0.0},
    "windrider": {"wind": 0.0},
}
SCREEN_BREAKERS: Final = ("brickbreak", "psychicfangs", "ragingbull")
