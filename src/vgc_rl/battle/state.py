"""A battle as one side knows it. `None` always means "not known to this side"."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vgc_rl.showdown.dex import Dex, Species


class Entrance(NamedTuple):
    """What was known of a Pokémon before it came in: restored if it proves to be an Illusion."""

    hp: float
    status: str
    item: str | None
    pp: dict[str, int]
    terastallized: bool
    tera_type: str | None


@dataclass(slots=True, eq=False)
class Pokemon:
    index: int
    """Its index in the team as shown at preview."""
    base: Species
    """The forme that it has on the bench."""
    level: int
    name: str = ""
    nature: str | None = None
    item: str | None = None
    """Empty if it is known to hold nothing."""
    base_ability: str | None = None
    first_ability: str | None = None
    """Its ability before any change of forme."""
    tera_type: str | None = None
    pp: dict[str, int] = field(default_factory=dict)
    """Its known moves, with the PP left."""
    moves_known: bool = False
    stats: dict[str, int] | None = None
    brought: bool | None = None
    hp: float = 1.0
    """Current HP, as a fraction of the maximum."""
    status: str = ""
    status_turns: int = 0
    may_have_recovered: bool = False
    """Whether it switched out with an unknown ability that may be Regenerator or Natural Cure."""
    terastallized: bool = False
    stellar_spent: tuple[str, ...] = ()
    """The types for which it has used up Tera Stellar's one-time boost."""
    times_hit: int = 0
    entrance: Entrance | None = None
    gender: str = ""
    aim: int = 0
    """Its last chosen target. The protocol does not report this, so only search sets it."""

    # The remaining fields are reset when it leaves the field.
    species: Species = field(init=False)
    types: tuple[str, ...] = field(init=False)
    """Its types, ignoring Terastallization and `added_type`."""
    added_type: str = field(init=False)
    ability: str | None = field(init=False)
    ability_replaced: bool = field(init=False)
    announced_pressure: bool = field(init=False)
    """Whether it announced Pressure. A real holder always does; an Illusion of one never does."""
    boosts: dict[str, int] = field(init=False)
    volatiles: dict[str, int] = field(init=False)
    """Maps each volatile's id to the turn from which its duration is counted."""
    captors: dict[str, "Pokemon"] = field(init=False)
    """Maps each volatile that depends on its source, such as a trap, to that Pokémon."""
    perish_count: int = field(init=False)
    stockpiles: int = field(init=False)
    paradox_stat: str = field(init=False)
    """The stat that Protosynthesis or Quark Drive is raising."""
    altered_stats: dict[str, int] = field(init=False)
    """Stats overridden by Transform, Speed Swap and the like."""
    own_moves: tuple[dict[str, int], bool] | None = None
    """The original `pp` and `moves_known`, saved during Transform or Mimic."""
    transformed: bool = field(init=False)
    has_acted: bool = field(init=False)
    acted_turn: int = field(init=False)
    failed_turn: int = field(init=False)
    """The last turn on which its move missed, failed or was prevented."""
    lost_item: bool = field(init=False)
    last_move: str = field(init=False)
    disabled_move: str = field(init=False)
    first_move: str = field(init=False)
    """Its first move since it came in or its item changed. A Choice item locks it into this."""
    protect_streak: int = field(init=False)
    protect_turn: int = field(init=False)

    def __post_init__(self) -> None:
        self.leave_field()

    def leave_field(self) -> None:
        self.take_forme(self.base)
        self.ability = self.base_ability
        self.boosts, self.volatiles, self.captors, self.altered_stats = {}, {}, {}, {}
        self.perish_count = self.stockpiles = self.protect_streak = self.protect_turn = 0
        self.acted_turn = self.failed_turn = -2
        self.paradox_stat = self.last_move = self.first_move = self.disabled_move = ""
        self.restore_moves()
        self.ability_replaced = self.transformed = self.has_acted = self.lost_item = False
        self.announced_pressure = False

    def restore_moves(self) -> None:
        if self.own_moves is None:
            return
        own, self.moves_known = self.own_moves
        if not self.transformed:  # Mimic replaced one move; keep the PP that the others spent.
            own = {move: self.pp.get(move, pp) for move, pp in own.items()}
        self.pp, self.own_moves = own, None

    def usable_moves(self) -> tuple[str, ...]:
        return tuple([move for move, left in self.pp.items() if left])

    def take_forme(self, species: Species) -> None:
        self.species, self.types, self.added_type = species, species.types, ""
        self.altered_stats = {}

    def extend_protect_streak(self, turn: int) -> None:
        self.protect_streak, self.protect_turn = self.protect_streak + 1, turn

    def reveal_ability(self, ability: str | None) -> None:
        if self.ability is None:
            self.ability = ability
            if not self.ability_replaced:
                self.base_ability = ability
                self.first_ability = self.first_ability or ability

    def replace_ability(self, ability: str | None) -> None:
        self.ability, self.ability_replaced = ability, True

    @property
    def current_types(self) -> tuple[str, ...]:
        if self.terastallized and self.tera_type and self.tera_type != "Stellar":
            return (self.tera_type,)
        types = self.types
        if "roost" in self.volatiles:
            types = tuple(kind for kind in types if kind != "Flying") or ("Normal",)
        return (*types, self.added_type) if self.added_type else types


class DelayedMove(NamedTuple):
    """A move such as Wish, which lands at the end of `turn` on whoever is then in `slot`."""

    move: str
    user: tuple[int, int]
    """The user's side (0 or 1) and `Pokemon.index`."""
    slot: int
    turn: int


@dataclass(slots=True, eq=False)
class Side:
    team: list[Pokemon] = field(default_factory=list)
    active: list[Pokemon | None] = field(default_factory=lambda: [None, None])
    """A fainted Pokémon keeps its slot until it is replaced."""
    party: list[Pokemon] = field(default_factory=list)
    """Our own side only: the team in the order of the latest request."""
    size: int = 0
    """The number of Pokémon that this side brings."""
    conditions: dict[str, int] = field(default_factory=dict)
    """Each side condition's turns left, or its layers if it is an entry hazard."""
    delayed: tuple[DelayedMove, ...] = ()
    gimmick_used: bool = False
    faints: int = 0
    open_sheet: bool = False
    identity_guessed: bool = False
    """Whether the tracker had to guess which Pokémon is, or was, disguised by Illusion."""

    def standing(self) -> list[Pokemon]:
        return [mon for mon in self.active if mon and mon.hp]

    def remaining(self) -> int:
        count = self.size or len(self.team)
        for mon in self.team:
            count -= mon.hp == 0
        return count


@dataclass(slots=True, eq=False)
class BattleState:
    dex: Dex
    role: str
    """Our side's id: "p1" or "p2"."""
    mine: Side = field(default_factory=Side)
    foe: Side = field(default_factory=Side)
    turn: int = 0
    weather: str = ""
    terrain: str = ""
    turns_left: dict[str, int] = field(default_factory=dict)
    """Turns left of the weather, terrain, rooms and Gravity. Permanent weather has 0."""
    request: dict[str, Any] = field(default_factory=dict)
    mover: Pokemon | None = None
    """The user of the latest move, taken as the source of effects whose line names none."""
    move: str = ""
    has_landed: bool = False
    """Whether the latest move has hit a target."""
    dancer: Pokemon | None = None
    """The Pokémon that is about to copy the latest move with Dancer."""
    struck: Pokemon | None = None
    """The Pokémon most recently damaged by a move."""
    is_chewing_cud: bool = False
    """Whether the next berry announced is Cud Chew repeating one that was eaten last turn."""
    turn_is_ending: bool = False
    """Whether a delayed attack is landing, after this turn's timers have counted down."""
    used_items: dict[Pokemon, str] = field(default_factory=dict)
    """Items that activate on receipt, such as White Herb, used up since the latest move began."""

    def side(self, ident: str) -> Side:
        return self.mine if ident.startswith(self.role) else self.foe

    def find(self, ident: str) -> Pokemon:
        """The Pokémon that a line calls `p1a: Name` (on the field) or `p1: Name`."""
        side = self.side(ident)
        if ident[2] != ":" and (mon := side.active[ident[2] == "b"]):
            return mon
        name = ident.partition(": ")[2]
        for mon in side.team:
            if (mon.name or mon.base.name) == name:
                return mon
        raise LookupError(f"{ident} has not been seen")

    def standing(self) -> list[Pokemon]:
        return self.mine.standing() + self.foe.standing()

    def working_ability(self, mon: Pokemon) -> str:
        """Its ability if that is known and not suppressed, else empty."""
        ability = mon.ability or ""
        if ability in self.dex.unsuppressable_abilities:
            return ability
        if "gastroacid" in mon.volatiles:
            return ""
        if ability != "neutralizinggas" and mon.item != "abilityshield":
            return "" if _has_gas(self.mine) or _has_gas(self.foe) else ability
        return ability

    def choice_lock(self, mon: Pokemon) -> str:
        """Returns the move that a known Choice item locks it into, or an empty string."""
        return mon.first_move if mon.first_move in mon.pp and self.is_choiced(mon) else ""

    def move_lock(self, mon: Pokemon) -> str:
        """Returns the move that Encore or a known Choice item locks it into, or an empty string."""
        return mon.last_move if "encore" in mon.volatiles else self.choice_lock(mon)

    def is_choiced(self, mon: Pokemon) -> bool:
        return self.working_item(mon).startswith("choice")

    def working_item(self, mon: Pokemon) -> str:
        """Its item if that is known and has effect, else empty."""
        if "magicroom" in self.turns_left or "embargo" in mon.volatiles:
            return ""
        if mon.ability == "klutz" and self.working_ability(mon):
            return ""
        return mon.item or ""


def _has_gas(side: Side) -> bool:
    for mon in side.active:
        if mon and mon.ability == "neutralizinggas" and _gives_off_gas(mon):
            return True
    return False


def _gives_off_gas(mon: Pokemon) -> bool:
    return mon.hp > 0 and not mon.transformed and "gastroacid" not in mon.volatiles
