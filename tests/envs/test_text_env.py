"""The text environment, directly and through OpenEnv."""

import json
import random
import socket
import subprocess
from dataclasses import replace

import pytest
from support import VGC_RL, wait_until

from vgc_rl.battle.view import Member, Team, View
from vgc_rl.config import Config
from vgc_rl.envs import TextEnv, TextRules
from vgc_rl.envs.text_actions import IllegalActionError, find_action, match
from vgc_rl.envs.text_rules import Referee
from vgc_rl.errors import UserError


def any_action(info, rng):
    valid = info["valid_actions"]
    return (
        rng.choice(valid) if isinstance(valid, list) else {s: rng.choice(valid[s]) for s in valid}
    )


@pytest.fixture(scope="module")
def singles():
    rules = TextRules(damage=0.1, knock_out=0.2)
    with TextEnv("simple_heuristic", Config(format="gen9randombattle"), rules) as env:
        yield env


def test_random_battles_are_played_to_their_end_and_repeat_by_seed(singles):
    def play(seed):
        rng, texts, knock_outs, done = random.Random(0), [singles.reset(seed)], 0, False
        while not done:
            assert 1 <= len(singles.info["valid_actions"]) <= 9
            action = any_action(singles.info, rng)
            text, reward, done, info = singles.step(f"I think... {json.dumps(action)} is best.")
            assert info["played"] == action and not info["illegal"]
            assert reward == pytest.approx(sum(info["reward_parts"].values()))
            texts.append(text)
            knock_outs += info["reward_parts"]["knock_out"]
        assert info["end_reason"] == "loss" and info["reward_parts"]["win"] == -1
        assert "Your team (0 of 6 left)" in text
        assert f"The foe's team ({round(-knock_outs / 0.2)} of 6 left)" in text
        return texts

    first = play(1)
    assert first == play(1) != play(2)
    foe = first[0].partition("The foe's team")[2]
    assert "5 not yet revealed" in foe and "Moves:" not in foe
    assert "Moves:" in first[-1].partition("The foe's team")[2]
    with pytest.raises(RuntimeError, match="reset"):
        singles.step({})


def test_an_illegal_action_is_penalised_flagged_and_replaced(singles):
    singles.reset(1)
    valid = singles.info["valid_actions"]
    _, _, _, info = singles.step({"action": "move", "choice": "Dance Wildly"})
    assert info["illegal"] and "Dance Wildly" in info["illegal_reason"]
    assert info["played"] in valid and info["reward_parts"]["illegal_cost"] == -0.1
    singles.reset(1)
    assert "Terastallized" in singles.step(valid[0] | {"gimmick": True})[0]


def test_doubles_hide_what_is_hidden_and_refuse_a_clash():
    config, rng = Config(open_team_sheets=0, rollouts_per_episode=16), random.Random(0)
    with TextEnv("fuzzy_heuristic", config) as env:
        ours, _, theirs = env.reset(0).partition("The foe's team")
        assert ours.count("Moves:") == 6 and "Moves:" not in theirs
        leads = env.info["valid_actions"]["slot_1"][0]
        _, reward, done, info = env.step({"slot_1": leads, "slot_2": leads | {"action": "back"}})
        assert reward == -0.1 and "together" in info["illegal_reason"]
        while not done:
            action = any_action(info, rng)
            text, reward, done, info = env.step(json.dumps(action))
            assert info["illegal"] != (info["played"] == action)
        assert info["end_reason"] == "loss" and "Your team (0 of 4 left)" in text
    with pytest.raises(UserError, match="gen9randombattle"):
        TextEnv(config=Config(format="gen9hackmonscup"))


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        (
            '```json\n{"action": "MOVE", "choice": "u turn", "target": "Foe 2", "why": {}}\n```',
            1,
        ),
        ('Not {"action": "switch", "choice": "Mew"} but { "action":"move","choice":"Protect"}', 2),
        ({"action": "move", "choice": "protect", "target": "foe 1", "gimmick": False}, 2),
        ({"action": "move", "choice": "U-turn"}, "target"),
        ({"action": "move", "choice": "Protect", "gimmick": True}, "gimmick"),
        ('{"action": "move", "choice": ', "No JSON"),
        ('{"a":' * 5000, "No JSON"),
        (None, "dict or text"),
    ],
    ids=range(8),
)
def test_answers_as_models_write_them(answer, meant):
    offered = [
        {"action": "move", "choice": "U-turn", "target": "foe 1"},
        {"action": "move", "choice": "U-turn", "target": "foe 2"},
        {"action": "move", "choice": "Protect"},
        {"action": "switch", "choice": "Mew"},
    ]
    if isinstance(meant, int):
        assert match(find_action(answer, ["action"]), offered) == meant
    else:
        with pytest.raises(IllegalActionError, match=meant):
            match(find_action(answer, ["action"]), offered)


def view(turn, my_hp=1.0, foe_hp=1.0, foe_status=""):
    mew = Member(151, "Mew", ("Psychic",), my_hp, "", 0, {}, (), (), None, None, None)
    return View(
        turn, Team((mew,), 2, ()), Team((replace(mew, hp=foe_hp, status=foe_status),), 2, ()), ()
    )


def test_the_shaped_reward_by_hand():
    rules = TextRules(damage=1, knock_out=10, status=100, turn_cost=0.01)
    referee = Referee(rules, Config(), view(1))
    assert sum(referee.score(view(2, 0.75, 0.5, "brn"), False).values()) == pytest.approx(100.24)
    assert sum(referee.score(view(2, 0.75, 0), False).values()) == pytest.approx(10.5)


@pytest.mark.parametrize(
    ("rule", "reason", "steps"),
    [
        ("max_steps=2", "step_limit", 2),
        ("patience=3", "no_progress", 4),
        ("reward_floor=-0.25", "reward_floor", 3),
        ("win=1", "turn_limit", 5),
    ],
)
def test_early_ends_give_their_reason(rule, reason, steps):
    referee, reasons = Referee(TextRules.parse([rule]), Config(max_turns=5), view(1)), []
    for turn in range(2, 2 + steps):
        referee.score(view(turn, foe_hp=0.9 if turn % 2 else 0.5), was_illegal=True)
        reasons.append(referee.end_reason())
    assert reasons == [None] * (steps - 1) + [reason]


def test_openenvs_own_client_plays_a_whole_battle(workspace):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*VGC_RL, "serve-env", "--port", str(port), "--rule", "win=5"]
    with subprocess.Popen(command) as server:
        try:
            from openenv.core import GenericEnvClient

            def is_up():
                assert server.poll() is None
                with socket.socket() as knock:
                    return not knock.connect_ex(("127.0.0.1", port))

            wait_until(is_up)
            with GenericEnvClient(base_url=f"http://127.0.0.1:{port}").sync() as client:
                result, rng, steps = client.reset(seed=3), random.Random(0), 0
                assert result.observation["text"].startswith("# Team preview")
                while not result.done:
                    action, steps = any_action(result.observation["info"], rng), steps + 1
                    result = client.step(action if steps % 2 else {"text": json.dumps(action)})
                    info = result.observation["info"]
                    assert info["played"] == action or "together" in info["illegal_reason"]
                assert abs(result.reward) > 4 and client.state()["step_count"] == steps
        finally:
            server.terminate()
