"""The network whose search gives reviews and hints."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from vgc_rl.agents.roster import SearchSpec, build_lookahead
from vgc_rl.coach.calibration import IN_ANOTHER_FORMAT, IN_ITS_FORMAT, Calibration
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.runtime.agent_names import (
    PRETRAINED,
    PRETRAINED_FORMAT,
    SEARCH,
    find_agent,
    find_stored,
    is_neural,
)
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown

if TYPE_CHECKING:
    from vgc_rl.coach.analysis import Analyst

PRETRAINED_STRENGTH = (
    "Without search it beats our best scripted player 76% of the time in Reg M-B. It has not been "
    "rated against people, so take it for a practice partner, and not for a champion. It charges "
    "ladder players about 35 points a game for their choices, and about half of that shows in "
    "their results."
)


@dataclass(frozen=True)
class Judge:
    search: SearchSpec
    calibration: Calibration

    def analyst(self, dex: Dex, showdown: Showdown) -> "Analyst":
        from vgc_rl.coach.analysis import Analyst

        assert self.search.outcomes
        lookahead = build_lookahead(self.search, dex, showdown)
        return Analyst(lookahead, self.search.outcomes, self.calibration)


def find_judge(config: Config, dex: Dex, agent: str) -> Judge:
    network = agent.removeprefix(SEARCH)
    if not is_neural(network):
        raise UserError(f"{agent} has no chances to show. Name a neural agent.")
    settings = config.model_copy(update={"search_outcomes": config.review_outcomes})
    spec = find_agent(settings, dex, SEARCH + network, greedy=True)
    assert isinstance(spec, SearchSpec)
    is_at_home = find_stored(config, network).format == dex.format
    return Judge(spec, IN_ITS_FORMAT if is_at_home else IN_ANOTHER_FORMAT)


def describe_judge(config: Config, agent: str) -> str:
    network = agent.removeprefix(SEARCH)
    if network != PRETRAINED:
        strength = "Its strength and its chances are unmeasured here; `vgc-rl eval` rates it."
    elif config.base_format != PRETRAINED_FORMAT:
        strength = f"It was trained for another format, and is weaker here. {PRETRAINED_STRENGTH}"
    else:
        strength = PRETRAINED_STRENGTH
    return (
        f"The judge is {network}, which plays out about {config.review_outcomes:,} ways that each "
        f"turn could go, and sees only one turn ahead. {strength}"
    )
