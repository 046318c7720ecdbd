"""The text environment, served through OpenEnv."""

import functools
import logging
import socket
import uuid
from collections.abc import Sequence
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from pydantic import ConfigDict

from vgc_rl.config import Config
from vgc_rl.envs.text import TextEnv
from vgc_rl.envs.text_rules import TextRules

log = logging.getLogger(__name__)


class BattleAction(Action):
    """An action's own keys, or a model's whole answer as `text`."""

    model_config = ConfigDict(extra="allow")

    text: str | None = None


class BattleObservation(Observation):
    text: str
    info: dict[str, Any]


class BattleEnvironment(Environment[BattleAction, BattleObservation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, opponent: str, config: Config, rules: TextRules) -> None:
        super().__init__()
        self._make = functools.partial(TextEnv, opponent, config, rules)
        self._env: TextEnv | None = None  # OpenEnv also makes environments just to describe them.
        self._state = State()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **_: Any
    ) -> BattleObservation:
        self._state = State(episode_id=episode_id or uuid.uuid4().hex)
        if self._env is None:  # Seed at random, or every client would get the same battles.
            self._env, seed = self._make(), uuid.uuid4().int if seed is None else seed
        return BattleObservation(text=self._env.reset(seed), info=self._env.info)

    def step(
        self, action: BattleAction, timeout_s: float | None = None, **_: Any
    ) -> BattleObservation:
        if self._env is None:
            raise RuntimeError("No battle is in play. Call reset(), over the same WebSocket.")
        text, reward, done, info = self._env.step(action.text or action.model_extra)
        self._state.step_count += 1
        return BattleObservation(text=text, info=info, reward=reward, done=done)

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        if self._env:
            self._env.close()


def serve(
    config: Config, opponent: str, rule_texts: Sequence[str], port: int, sessions: int
) -> None:
    rules = TextRules.parse(rule_texts)
    TextEnv(opponent, config, rules).close()  # Fail on a bad setting before serving.
    make = functools.partial(BattleEnvironment, opponent, config, rules)
    app = create_fastapi_app(make, BattleAction, BattleObservation, max_concurrent_envs=sessions)
    with socket.create_server(("127.0.0.1", port)) as listener:
        log.info("Serving %s at http://127.0.0.1:%d. Ctrl-C stops.", config.format, port)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
