"""The network's observation and action spaces, as Gymnasium spaces."""

from collections.abc import Sequence

import numpy as np
from gymnasium import spaces

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder import columns
from vgc_rl.encoder.observations import IDS
from vgc_rl.encoder.replies import REPLIES
from vgc_rl.encoder.schema import Schema
from vgc_rl.encoder.tokens import NOBODY, TEAM

COLUMNS = {
    "pokemon": columns.POKEMON,
    "field": columns.FIELD,
    "options": columns.OPTION,
    "matchups": columns.MATCHUP,
    "plans": columns.PLAN,
    "replies": columns.REPLY,
    "reply_plans": columns.PLAN,
}
"""The column names (the last axis) of each observation array."""

_FEATURE_LIMIT = 1000.0


def action_space() -> spaces.MultiDiscrete:
    return spaces.MultiDiscrete([MAX_OPTIONS, MAX_OPTIONS])


def observation_space(schema: Schema, extra_columns: Sequence[str] = ()) -> spaces.Dict:
    """`extra_columns` are the names of a user's own features."""

    def features(axis: str, *shape: int) -> spaces.Box:
        return spaces.Box(-_FEATURE_LIMIT, _FEATURE_LIMIT, (*shape, len(schema[axis])), np.float32)

    def ids(*shape: int) -> spaces.Box:
        return spaces.Box(0, max(map(len, schema.values())), shape, np.int64)

    space = spaces.Dict(
        pokemon=features("pokemon_columns", NOBODY),
        pokemon_ids=ids(NOBODY, IDS),
        field=features("field_columns"),
        active=ids(4),
        options=features("option_columns", 2 * MAX_OPTIONS),
        option_ids=ids(2 * MAX_OPTIONS, 3),
        legal=spaces.MultiBinary((MAX_OPTIONS, MAX_OPTIONS)),
        matchups=features("matchup_columns", TEAM, TEAM),
        plans=features("plan_columns", 2 * MAX_OPTIONS),
        replies=features("reply_columns", 2 * REPLIES),
        reply_ids=ids(2 * REPLIES, 3),
        reply_plans=features("plan_columns", 2 * REPLIES),
    )
    if extra_columns:
        most = np.finfo(np.float32).max
        space["extra"] = spaces.Box(-most, most, (len(extra_columns),), np.float32)
    return space
