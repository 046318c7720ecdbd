"""The network whose search gives reviews and hints."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from vgc_rl.agents.roster import SearchSpec, build_lookahead
from vgc_rl.coach.calibration import IN_ANOTHER_FORMAT, IN_ITS_FORMAT, Calibration
from vgc_rl.config import Config
from vgc_rl.errors import DamagedFileError, UserError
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
    "Without search it beats our best scripted player 80% of the time in Reg M-B. It has not been "
    "rated against people, so take it for a practice partner, and not for a champion."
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
        raise UserError(f"{agent} does not estimate win chances. Name a neural agent.")
    settings = config.model_copy(update={"search_outcomes": config.review_outcomes})
    spec = find_agent(settings, dex, SEARCH + network, greedy=True)
    assert isinstance(spec, SearchSpec)
    stored = find_stored(config, network)
    if dex.format not in stored.calibrations:
        return Judge(spec, IN_ITS_FORMAT if stored.format == dex.format else IN_ANOTHER_FORMAT)
    try:
        return Judge(
            spec, TypeAdapter(Calibration).validate_python(stored.calibrations[dex.format])
        )
    except ValidationError as error:
        raise DamagedFileError(f"The calibration of {network} is damaged.") from error


def describe_judge(config: Config, agent: str, calibration: Calibration) -> str:
    network = agent.removeprefix(SEARCH)
    if network != PRETRAINED:
        strength = "Its strength is unmeasured here; `vgc-rl eval` rates it."
    elif config.base_format != PRETRAINED_FORMAT:
        strength = f"It was trained for another format, and is weaker here. {PRETRAINED_STRENGTH}"
    else:
        strength = PRETRAINED_STRENGTH
    if calibration.games:
        fit = f"Its estimates were calibrated on the results of {calibration.games:,} games."
    else:
        fit = "Its chances have not been fitted to real results; `vgc-rl calibrate` does that."
    return (
        f"The judge is {network}. It plays out about {config.review_outcomes:,} ways that each "
        "turn could go, and more if the verdict is close. It sees only one turn ahead until a side "
        f"is down to its last Pokémon, so it undervalues slow plans. {strength} {fit}"
    )
