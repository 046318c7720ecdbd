"""Opposing Pokémon as people most often build them."""

from vgc_rl.teambuilding.calculator import Calculator, has_own_stats
from vgc_rl.teams.files import typical_set
from vgc_rl.teams.packed import PackedSet, unpack
from vgc_rl.teams.usage import Usage
from vgc_rl.teams.written import PokemonSet

MOST_USED = 20


def typical_foe(calculator: Calculator, usage: Usage, written: PokemonSet) -> PackedSet:
    """Completes `written` with the commonest set.

    Usage statistics have no IVs, so a nature that lowers Speed gets its usual Speed IV of 0.
    """
    dex, [foe] = calculator.dex, unpack(typical_set(calculator.showdown, usage, written))
    is_slow = dex.natures[foe.nature][1] == "spe" and not dex.is_champions
    return foe.with_speed_iv(0) if is_slow else foe


def most_used(calculator: Calculator, usage: Usage) -> list[PackedSet]:
    known = [name for name, each in usage.species.items() if each.sets]
    names = sorted(known, key=lambda name: -usage.species[name].teams)[:MOST_USED]
    # A team lists Zacian and Zamazenta uncrowned, so their spreads are counted under those names.
    written = ({"species": name.removesuffix("crowned"), "moves": []} for name in names)
    sets = dict.fromkeys(typical_foe(calculator, usage, each) for each in written)
    return list(filter(has_own_stats, sets))
