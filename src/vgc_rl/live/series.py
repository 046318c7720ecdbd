"""A best-of-three or longer series. It has its own room, and each game has a battle room."""

from dataclasses import dataclass, field

from vgc_rl.live.entries import Entry
from vgc_rl.live.room import Room


@dataclass
class Series:
    entry: Entry
    title: str
    """The room's title, which its games share."""
    games: list[Room] = field(default_factory=list)
    ended: bool = False
    commands: list[str] = field(default_factory=list)
    """Commands waiting to be sent to the series' room."""
    _is_asked_if_ready: bool = False

    def read(self, lines: list[str]) -> None:
        for line in lines:
            if line.startswith(("|win|", "|tie")):
                self.ended = True
            elif line.startswith("|c|~|/uhtml controls,"):
                self._is_asked_if_ready = "/confirmready" in line
                self.send_again()

    def send_again(self) -> None:
        if self._is_asked_if_ready:
            self.commands.append("/confirmready")

    def awaits(self, title: str) -> bool:
        """Whether a new battle of that title is its next game."""
        return title == self.title and all(game.ended for game in self.games)


def title_in(scrollback: list[str]) -> str:
    return next((line for line in scrollback if line.startswith("|title|")), "")
