"""Tracks Illusion. On a reveal, what was recorded for the imitated Pokémon moves to the user."""

from typing import Final

from vgc_rl.battle.state import BattleState, Entrance, Pokemon, Side
from vgc_rl.showdown.dex import Dex, Species

_FIELD_STATE: Final = (
    "boosts",
    "volatiles",
    "captors",
    "perish_count",
    "has_acted",
    "announced_pressure",
    "lost_item",
    "last_move",
    "first_move",
    "disabled_move",
    "protect_streak",
    "protect_turn",
    "added_type",
    "status",
    "status_turns",
    "hp",
    "terastallized",
)


def _illusionists(side: Side) -> list[Pokemon]:
    return [m for m in side.team if "illusion" in m.base.abilities and m.brought is not False]


def illusionist(side: Side) -> Pokemon | None:
    """Returns a team member that may be disguised by Illusion, or `None`."""
    return next(iter(_illusionists(side)), None)


def note_deduction(side: Side) -> None:
    """Notes a deduced Illusion, whose user is a guess if two members could have the ability."""
    side.identity_guessed = side.identity_guessed or len(_illusionists(side)) > 1


def enter_as_transformed(side: Side, slot: int, species: Species, name: str) -> Pokemon | None:
    """Puts the Illusion user in `slot` and returns it, if one member's name appears on another
    species: that is a disguise as a transformed partner. Otherwise returns `None`."""
    wearer = illusionist(side)
    if wearer and any(m.name == name and m.base.number != species.number for m in side.team):
        side.active[slot], wearer.brought = wearer, True
        note_deduction(side)
        return wearer
    return None


def enter(dex: Dex, side: Side, slot: int, shown: Pokemon, name: str, health: str) -> Pokemon:
    """Puts the Pokémon that looks like `shown` into `slot`, and returns who it really is."""
    mon, wearer = shown, illusionist(side)
    shown.name, shown.brought = name, True
    if wearer and wearer is not shown:
        if shown.stats and wearer.stats and shown.stats["hp"] != wearer.stats["hp"]:
            # Our own lines show the disguise too, but with the true maximum HP.
            if health.partition(" ")[0].endswith(f"/{wearer.stats['hp']}"):
                mon = wearer
        elif shown is side.active[1 - slot]:
            note_deduction(side)
            # Illusion copies the last unfainted member: the partner only if the bench has fainted.
            if slot == 0 and side.remaining() <= 2:
                mon, side.identity_guessed = wearer, True
            else:
                unmask(dex, side, 1 - slot, wearer)
        elif not shown.hp:  # The earlier faint was really the Illusion user's, never revealed.
            note_deduction(side)
            _restore(shown)
            wearer.hp, wearer.brought = 0.0, True
        mon.entrance = Entrance(
            mon.hp, mon.status, mon.item, dict(mon.pp), mon.terastallized, mon.tera_type
        )
    side.active[slot] = mon
    return mon


def unmask(dex: Dex, side: Side, slot: int, wearer: Pokemon) -> None:
    """Records that the Pokémon in `slot` is really `wearer`, the Illusion user."""
    disguise = side.active[slot]
    if disguise is wearer or disguise is None:
        return
    if wearer is side.active[1 - slot]:  # Of two lookalikes, the wrong one was suspected.
        _copy_field_state(wearer, spare := Pokemon(wearer.index, wearer.base, wearer.level))
        _copy_field_state(disguise, wearer)
        _copy_field_state(spare, disguise)
        side.active.reverse()
        return
    side.active[slot], wearer.brought = wearer, True
    _copy_field_state(disguise, wearer)
    if disguise.types != disguise.species.types:
        wearer.types = disguise.types
    if disguise.terastallized:
        wearer.tera_type = disguise.tera_type
    if before := disguise.entrance:
        if disguise.item != before.item:
            wearer.item = disguise.item
        for move, left in disguise.pp.items():
            if spent := before.pp.get(move, dex.moves[move].pp) - left:
                wearer.pp[move] = max(0, wearer.pp.get(move, dex.moves[move].pp) - spent)
    disguise.leave_field()
    _restore(disguise)


def rule_out(state: BattleState, ident: str) -> None:
    """Records that `ident` is not an Illusion. If it was the suspect, its lookalike now is."""
    side, slot = state.side(ident), int(ident[2] == "b")
    suspect, partner = side.active[slot], side.active[1 - slot]
    if not (suspect and partner):
        return
    if suspect is illusionist(side) and ident[3:] == f": {partner.name}":
        unmask(state.dex, side, 1 - slot, suspect)


def _copy_field_state(source: Pokemon, destination: Pokemon) -> None:
    for name in _FIELD_STATE:
        setattr(destination, name, getattr(source, name))


def _restore(mon: Pokemon) -> None:
    if mon.entrance:
        mon.hp, mon.status, mon.item, mon.pp, mon.terastallized, mon.tera_type = mon.entrance
        mon.pp, mon.entrance = dict(mon.pp), None  # Copies of the state share the entrance.
