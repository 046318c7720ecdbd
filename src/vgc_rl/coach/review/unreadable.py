"""Says why a game cannot be reviewed."""

import contextlib
from collections.abc import Iterator

from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.replays.human.games import ANOTHER_FORMAT, UnusableGameError, heading_of
from vgc_rl.replays.human.jobs import UNREADABLE
from vgc_rl.showdown.dex import Dex


@contextlib.contextmanager
def explaining_faults(log: str, dex: Dex) -> Iterator[None]:
    """Turns a failure to read `log` into a message for the player."""
    try:
        yield
    except UnusableGameError as error:
        raise UserError(_why_not(str(error), heading_of(log)[0], dex)) from error
    except UNREADABLE as error:
        raise UserError(f"It has a line that cannot be followed ({error!r:.100}).") from error


def _why_not(reason: str, tier: str, dex: Dex) -> str:
    if reason == ANOTHER_FORMAT:
        return (
            f"It is a game of {tier!r:.80}, and the format here is {dex.format}. If that is VGC "
            f"too, add --set format={to_id(tier)[:60]}."
        )
    is_cut = reason in ("with no result", "with no beginning")
    return f"It is a game {reason}." + " The file seems to be cut short." * is_cut
