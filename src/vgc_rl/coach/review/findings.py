"""What a review finds. Chances are the reviewed side's, from 0 to 1, and swings are differences."""

from dataclasses import dataclass, field

from vgc_rl.reporting.board_view import Board


@dataclass
class Option:
    choice: str
    win_chance: float
    is_best: bool
    """Or too near it to tell."""
    is_yours: bool
    """It was played, or named."""
    against: list[float]
    """The chance of winning against each of `foe_options`, if it is in the payoff table."""


@dataclass
class FoeOption:
    choice: str
    chance: float


@dataclass(kw_only=True)
class Judgement:
    """Of one decision, by what the player could know."""

    played: str = ""
    best: str = ""
    verdict: str = "unknown"
    """Or `best`, `inaccuracy`, `mistake` or `big mistake`."""
    loss: float = 0.0
    margin: float = 0.0
    """Half of the loss's 95% interval, from the trials alone."""
    reason: str = ""
    options: list[Option] = field(default_factory=list)
    foe_options: list[FoeOption] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Of a mistake: the parts of the choice that the log shows, and that differ from the best."""
    problem: str = ""
    """Why it could not be searched."""

    @property
    def is_mistake(self) -> bool:
        return "mistake" in self.verdict


@dataclass
class Swing:
    """Each part is None where the log does not show enough."""

    choice: float | None = None
    """What was played, against the best."""
    read: float | None = None
    """What the foe did and had, against what was to be expected."""
    dice: float | None = None
    rest: float | None = None
    """Replacements, and changes in the judge's estimate."""
    causes: list[str] = field(default_factory=list)
    """The events that the dice's part came from."""
    misfit: float = 0.0
    """Of the read: how far the turn went otherwise than the guessed sets allow."""

    @property
    def parts(self) -> dict[str, float]:
        named = {"choice": self.choice, "read": self.read, "dice": self.dice, "rest": self.rest}
        return {name: part for name, part in named.items() if part is not None}


@dataclass(kw_only=True)
class TurnReview(Judgement):
    turn: int
    win_chance: float
    """As the turn began. If it could not be searched, this is the value head's alone."""
    foe_played: str
    swing: Swing = field(default_factory=Swing)
    board: Board
    events: list[str]
    position: str
    """As a position file has it."""
    replacement: Judgement | None = None
    """Who was sent in at its end, if there was a choice."""


@dataclass
class SetView:
    """In words, with the guesses marked."""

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
    """Which of them Mega Evolved or Terastallized, if any did."""
    moves: dict[str, int]
    """How often each was used, by its user and its name."""
    preview: Judgement
    suggested_lineup: str
    foes: list[str]
    """The opposing Pokémon that were seen on the field, the leads first."""
    my_team: list[SetView]
    their_team: list[SetView]
    may_hide_illusion: bool
    turns: list[TurnReview]
    early_end: str = ""
    """Such as "Ash forfeited.", if the game was not played to its end."""

    def total(self, part: str) -> float:
        return sum(turn.swing.parts.get(part, 0.0) for turn in self.turns)

    @property
    def mistakes(self) -> list[Judgement]:
        judged = (each for turn in self.turns for each in (turn, turn.replacement) if each)
        return [each for each in judged if each.is_mistake]
