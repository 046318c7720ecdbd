"""The named inputs of the network.

Checkpoints store these names, and are matched to them on loading. So columns may be added or moved
freely, but a released one must keep its name and meaning.
"""

from typing import Final

from vgc_rl.showdown.dex import BOOSTS

TYPES: Final = (
    "Normal Fire Water Electric Grass Ice Fighting Poison Ground Flying Psychic Bug Rock Ghost "
    "Dragon Dark Steel Fairy"
).split()
STATUSES: Final = ("brn", "par", "psn", "tox", "slp", "frz")
VOLATILES: Final = (
    "confusion substitute taunt encore disable yawn leechseed perishsong mustrecharge twoturnmove "
    "partiallytrapped trapped throatchop healblock imprison saltcure commanding glaiverush"
).split()
WEATHERS: Final = ("sunnyday", "raindance", "sandstorm", "snowscape")
TERRAINS: Final = ("electricterrain", "grassyterrain", "mistyterrain", "psychicterrain")
ROOMS: Final = ("trickroom", "gravity", "magicroom", "wonderroom")
SIDE_CONDITIONS: Final = (
    "tailwind reflect lightscreen auroraveil safeguard stealthrock spikes toxicspikes stickyweb"
).split()

POKEMON: Final = (
    *"mine active fainted brought hp full_hp status_turns perish_urgency fresh".split(),
    *"protect_streak just_attacked choice_locked no_item item_unknown moves_unknown".split(),
    *"can_mega is_mega terastallized tera_stellar speed grounded".split(),
    *(f"stat_{stat}" for stat in ("hp", "atk", "def", "spa", "spd", "spe")),
    *(f"boost_{stat}" for stat in BOOSTS),
    *(f"status_{status}" for status in STATUSES),
    *(f"volatile_{volatile}" for volatile in VOLATILES),
    *(f"type_{kind}" for kind in TYPES),
    *(f"tera_{kind}" for kind in TYPES),
    # Against the opposing Pokémon on the field or, if there are none, all that remain.
    *"deals_most deals_mean ko_most ko_mean takes_most takes_mean koed_most koed_mean".split(),
    *"faster_mean ko_first koed_first".split(),
)

FIELD: Final = (
    *"preview replacing turn first_turn open_sheets".split(),
    *(f"{effect}{part}" for effect in WEATHERS + TERRAINS + ROOMS for part in ("", "_turns")),
    *(
        f"{side}_{name}"
        for side in ("my", "foe")
        for name in (
            *"remaining hp gimmick_used tailwind_turns screen_turns".split(),
            *SIDE_CONDITIONS,
        )
    ),
)

OPTION: Final = (
    *"pass move switch leads back second_slot gimmick forgoes_mega".split(),
    *"at_foe_0 at_foe_1 at_ally at_empty futile charges priority accuracy last_pp repeats".split(),
    *"deals_0 deals_1 deals ko_0 ko_1 ko overkill ally_damage ally_ko".split(),
    *"first_mean before_target stops_damage stops_ko protect_odds".split(),
    *"takes_most takes_sum koed_most koed_first ally_takes ally_koed".split(),
    *"speed_gain pair_deals pair_takes pair_megas pair_weather".split(),
)

MATCHUP: Final = (
    *"chance faster".split(),
    *(
        f"{whose}_{name}"
        for whose in ("ours", "theirs")
        for name in "active deals ko physical spread quick_deals quick_ko flinches".split()
    ),
)

MOVE: Final = (
    *"physical special status power accuracy priority hits drain recoil heal".split(),
    *"protects switches_user switches_target faints_user flinch sets_field sets_side".split(),
    *(f"type_{kind}" for kind in TYPES),
    *(f"target_{reach}" for reach in ("self", "allAdjacent", "allAdjacentFoes", "adjacentAlly")),
    *(f"flag_{flag}" for flag in ("contact", "sound", "powder", "charge", "recharge")),
    *(f"inflicts_{status}" for status in STATUSES),
    *(f"{whose}_{stat}" for whose in ("self", "target") for stat in BOOSTS[:5]),
)

OTHER_WEATHERS: Final = 2
"""The number of alternative weathers. A plan gives its values in the expected weather (number 0),
and how they differ in each alternative."""
_OTHERS: Final = range(1, OTHER_WEATHERS + 1)
PLAN: Final = (
    *"occupant hp able priority speed accuracy attacks needs_attack through_protection".split(),
    *"hp_cost recoil heal ally_heal half_hp_heal residual contact_damage contact".split(),
    *"aim_0 aim_1 stops_0 stops_1 single spread ignores_powder drawn_as draws".split(),
    *"protects wide_guard redirects powder helps ally_speed intimidates if_intimidated".split(),
    *"weather weather_order".split(),
    *(f"{name}_in_{weather}" for name in ("speed", "accuracy") for weather in _OTHERS),
    *(f"hits_{token}" for token in range(12)),
    *(f"hits_{foe}_in_{weather}" for weather in _OTHERS for foe in range(6)),
)
"""The columns that the turn model reads. No weight of the built-in networks depends on them."""
PLAN_PLACES: Final = {name: place for place, name in enumerate(PLAN)}

REPLY: Final = (
    *"move switch other chance_brought futile repeats priority accuracy protect_odds".split(),
    *"deals ko ally_damage before_target stops spread redirects helps".split(),
)

BLUNDER: Final = ("always", "if_ally_is_exposed", "is_exposed")
"""Columns that only the training loss reads; they are not network inputs."""
