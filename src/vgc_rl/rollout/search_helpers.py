"""Workers that play some of one search's playouts, so that it can use every core."""

from collections.abc import Callable
from dataclasses import dataclass

from vgc_rl.agents.roster import Link, SearchSpec, build_lookahead
from vgc_rl.agents.search.lookahead import Floats
from vgc_rl.agents.search.playouts import Share
from vgc_rl.rollout.backend import Backend
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown, ShowdownCrashError


@dataclass(frozen=True)
class _ShareJob:
    spec: SearchSpec
    format: str
    share: Share | None
    """The playouts to run. If None, the job only loads the networks."""
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Floats | Exception | None:
        lookahead = build_lookahead(self.spec, load_dex(showdown, self.format), showdown)
        try:
            return self.share and self.share.payoffs(lookahead)
        except ShowdownCrashError:
            raise
        except Exception as error:  # The search falls back, and the worker is still sound.
            return error


class WorkerHelpers:
    def __init__(self, workers: Backend, spec: SearchSpec, format_id: str) -> None:
        """Waits for the workers to load, so that loading does not use up a time limit."""
        self._workers, self._spec, self._format = workers, spec, format_id
        self.count = workers.count
        list(workers.map([_ShareJob(spec, format_id, None)] * self.count))

    def start(self, share: Share) -> Callable[[], Floats]:
        wait = self._workers.start(_ShareJob(self._spec, self._format, share))

        def payoffs() -> Floats:
            if isinstance(result := wait(), Exception):
                raise result
            assert result is not None
            return result

        return payoffs
