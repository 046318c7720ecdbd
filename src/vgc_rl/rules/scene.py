"""Field-wide effects: weather, terrain, rooms and abilities that affect every Pokémon."""

from collections.abc import Sequence

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import stats_of
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.items import items_of
from vgc_rl.rules.passive import Passive
from vgc_rl.showdown.dex import Dex, Species


def mega_forme(dex: Dex, mon: Pokemon) -> Species | None:
    forme = dex.items[mon.item or ""].megas.get(mon.base.id)
    return dex.species[forme] if forme and not mon.transformed else None


class Scene:
    """The field after the `evolving` Pokémon have Mega Evolved, which happens before any move."""

    def __init__(
        self, state: BattleState, evolving: Sequence[Pokemon] = (), weather: str | None = None
    ) -> None:
        """`weather`, if given, overrides the resulting weather."""
        self.state, self.dex, self.items = state, state.dex, items_of(state.dex)
        self.gravity = "gravity" in state.turns_left
        self.trick_room = "trickroom" in state.turns_left
        self.abilities = {mon: state.working_ability(mon) for mon in state.standing()}
        self.sky, self.terrain = state.weather, state.terrain
        """`sky` is the weather even where an ability suppresses it."""
        for mon in sorted(evolving, key=self.entry_order) if len(evolving) > 1 else evolving:
            if forme := mega_forme(self.dex, mon):
                self.abilities[mon] = forme.abilities[0]
                ability = ability_named(forme.abilities[0])
                self.sky = ability.weather or self.sky
                self.terrain = ability.terrain or self.terrain
        self.weather = self.sky = self.sky if weather is None else weather
        self.auras: tuple[str, ...] = ()
        self.aura_factor = 4 / 3
        self.ruins: list[Passive] = []
        self.unnerving: list[Pokemon] = []
        for mon, name in self.abilities.items():
            ability = ability_named(name)
            if ability.aura:
                self.auras = (*self.auras, ability.aura)
            if ability.others_stats and ability not in self.ruins:
                self.ruins.append(ability)
            if "blocks berries" in ability.flags:
                self.unnerving.append(mon)
            if "suppresses weather" in ability.flags:
                self.weather = ""
            if "reverses auras" in ability.flags:
                self.aura_factor = 0.75

    def entry_order(self, mon: Pokemon) -> int:
        """Sort key for switches and Mega Evolutions: lowest first. The last one's weather stays."""
        return stats_of(self.dex, mon)["spe"] * (1 if self.trick_room else -1)
