"""Every item that affects a turn."""

import functools
from typing import Final

from vgc_rl.rules.passive import NO_EFFECT, RAIN, SAND, SUN, Passive
from vgc_rl.showdown.dex import BOOSTS, Dex

# Items with the same effect share a key.
_TABLE: Final = {
    "abilityshield": Passive(flags=("protects ability",)),
    "adamantcrystal adamantorb": Passive(when=("dialga",), power={"Dragon": 1.2, "Steel": 1.2}),
    "airballoon": Passive(flags=("floats",)),
    "assaultvest": Passive(stats={"spd": 1.5}),
    "boosterenergy": Passive(flags=("triggers paradox",)),
    "brightpowder": Passive(hit_rate=0.9),
    "chilanberry": Passive(takes={"Normal": 0.5}),
    "choiceband": Passive(stats={"atk": 1.5}),
    "choicescarf": Passive(stats={"spe": 1.5}),
    "choicespecs": Passive(stats={"spa": 1.5}),
    "clearamulet": Passive(keeps_stats=BOOSTS),
    "cornerstonemask hearthflamemask wellspringmask": Passive(power={"attack": 1.2}),
    "covertcloak": Passive(immune=("secondary",)),
    "electricseed": Passive(when=("electricterrain",), entry_boosts={"def": 1}),
    "eviolite": Passive(when=("can evolve",), stats={"def": 1.5, "spd": 1.5}),
    "expertbelt": Passive(damage={"super effective": 1.2}),
    "floatstone": Passive(weight=0.5),
    "focussash": Passive(flags=("survives at full HP",)),
    "fullincense laggingtail": Passive(moves_last=("attack", "Status")),
    "grassyseed": Passive(when=("grassyterrain",), entry_boosts={"def": 1}),
    "griseouscore griseousorb": Passive(when=("giratina",), power={"Dragon": 1.2, "Ghost": 1.2}),
    "ironball": Passive(stats={"spe": 0.5}, flags=("grounded",)),
    "leftovers": Passive(residual_heal=1 / 16),
    "lifeorb": Passive(damage={"attack": 1.3}, hp_cost=0.1),
    "lightball": Passive(when=("pikachu",), stats={"atk": 2, "spa": 2}),
    "loadeddice": Passive(hits=4.5),
    "lustrousglobe lustrousorb": Passive(when=("palkia",), power={"Dragon": 1.2, "Water": 1.2}),
    "mistyseed": Passive(when=("mistyterrain",), entry_boosts={"spd": 1}),
    "muscleband": Passive(power={"Physical": 1.1}),
    "normalgem": Passive(power={"Normal": 1.3}),
    "poweranklet powerband powerbelt powerbracer powerlens": Passive(stats={"spe": 0.5}),
    "powerherb": Passive(flags=("skips charging",)),
    "psychicseed": Passive(when=("psychicterrain",), entry_boosts={"spd": 1}),
    "punchingglove": Passive(power={"punch": 1.1}),
    "ringtarget": Passive(flags=("loses immunities",)),
    "rockyhelmet": Passive(contact_damage=1 / 6),
    "safetygoggles": Passive(takes={"powder": 0}, immune=(SAND,)),
    "sitrusberry": Passive(half_hp_heal=0.25),
    "souldew": Passive(when=("lati",), power={"Dragon": 1.2, "Psychic": 1.2}),
    "utilityumbrella": Passive(immune=(SUN, RAIN)),
    "weaknesspolicy": Passive(when_hit={"super effective": {"atk": 2, "spa": 2}}),
    "whiteherb": Passive(flags=("restores stats",)),
    "widelens": Passive(accuracy={"attack": 1.1, "Status": 1.1}),
    "wiseglasses": Passive(power={"Special": 1.1}),
}
ITEMS: Final = {name: passive for names, passive in _TABLE.items() for name in names.split()}


@functools.cache
def items_of(dex: Dex) -> dict[str, Passive]:
    """Returns every item's effect, by id. Type boosters and resist berries come from the dex."""
    passives = dict.fromkeys(dex.items, NO_EFFECT)
    for name, item in dex.items.items():
        if item.boosted_type:
            passives[name] = Passive(power={item.boosted_type: 1.2})
        elif item.resisted_type:
            passives[name] = Passive(takes={f"super effective {item.resisted_type}": 0.5})
    return passives | ITEMS
