"""A review's results. Win chances are the reviewed side's, from 0 to 1; swings are differences."""

from dataclasses import dataclass, field

from vgc_rl.reporting.board_view import Board

NOT_SHOWN = "not shown"


def is_hidden(shown: str) -> bool:
    """Whether the log shows no part of the choice that `shown` describes."""
    return shown.count(NOT_SHOWN) == shown.count(";") + 1


@dataclass
class Option:
    choice: str
    win_chance: float
    is_best: bool
    """Whether this is the best choice, or too close to the best to tell apart."""
    is_yours: bool
    """Whether the user played or named this choice."""
    against: list[float]
    """Win chance against each of `foe_options`. Empty if the choice is not in the payoff table."""


@dataclass
class FoeOption:
    choice: str
    chance: float


@dataclass(kw_only=True)
class Judgement:
    """The assessment of one decision, using only what the player could know."""

    played: str = ""
    best: str = ""
    verdict: str = "unknown"
    """One of `unknown`, `best`, `inaccuracy`, `mistake` and `big mistake`."""
    loss: float = 0.0
    margin: float = 0.0
    """Half-width of the loss's 95% interval, counting only the trials' sampling error."""
    reason: str = ""
    options: list[Option] = field(default_factory=list)
    foe_options: list[FoeOption] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """For a mistake, the parts of the choice that the log shows and that differ from the best."""
    problem: str = ""
    """Why the decision could not be searched, or empty if it was."""

    @property
    def is_mistake(self) -> bool:
        return "mistake" in self.verdict


@dataclass
class Swing:
    """A turn's change in win chance, by cause. A part is None if the log does not show enough."""

    choice: float | None = None
    """The effect of the played choice, relative to the best one."""
    read: float | None = None
    """The effect of the foe's actual choice and sets, relative to what was expected."""
    dice: float | None = None
    rest: float | None = None
    """The remainder: replacements, and changes in the judge's estimate."""
    causes: list[str] = field(default_factory=list)
    """The chance events that account for `dice`."""
    misfit: float = 0.0
    """The part of `read` that comes from outcomes which the guessed sets cannot produce."""

    @property
    def parts(self) -> dict[str, float]:
        named = {"choice": self.choice, "read": self.read, "dice": self.dice, "rest": self.rest}
        return {name: part for name, part in named.items() if part is not None}


@dataclass(kw_only=True)
class TurnReview(Judgement):
    turn: int
    win_chance: float
    """Win chance at the start of the turn: from search, or from the value head if search failed."""
    foe_played: str
    swing: Swing = field(default_factory=Swing)
    board: Board
    events: list[str]
    position: str
    """The start of the turn, as the text of a position file."""
    replacement: Judgement | None = None
    """The judgement of the replacement at the end of the turn, if there was a choice."""


@dataclass
class SetView:
    """One Pokémon's set in words, with the guesses marked."""

    name: str
    item: str
    ability: str
    moves: list[str]
    spread: str


@dataclass(kw_only=True)
class Review:
    player: str
    opponent: str
    result: str
    """`won`, `lost` or `tied`."""
    date: str = ""
    open_sheets: bool
    leads: list[str]
    brought: list[str]
    """Our Pokémon that were seen on the field."""
    gimmick: str
    """Which of our Pokémon Mega Evolved or Terastallized, if any did."""
    moves: dict[str, int]
    """How often each move was used, keyed by "user: move"."""
    preview: Judgement
    suggested_lineup: str
    foes: list[str]
    """The opposing Pokémon that were seen on the field, the leads first."""
    my_team: list[SetView]
    their_team: list[SetView]
    may_hide_illusion: bool
    turns: list[TurnReview]
    early_end: str = ""
    """Why the game ended early, such as "Ash forfeited.", or empty if it was played out."""

    def total(self, part: str) -> float:
        return sum(turn.swing.parts.get(part, 0.0) for turn in self.turns)

    @property
    def mistakes(self) -> list[Judgement]:
        judged = (each for turn in self.turns for each in (turn, turn.replacement) if each)
        return [each for each in judged if each.is_mistake]
