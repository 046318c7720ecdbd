"""The PettingZoo and Gymnasium environments."""

import pickle
import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test
from support import ROOT, Duel, leaving_no_process, mon

from vgc_rl.agents.arrays import Observer, read_action, slot_masks
from vgc_rl.config import Config
from vgc_rl.envs import COLUMNS, FlatObservations, SingleAgentEnv, parallel_env

GIMMICK, SWITCH, PASS = 12, 24, 28


def quick(**settings):
    """With fewer teams to generate."""
    return Config(rollouts_per_episode=16, **settings)


@pytest.fixture(scope="module")
def both():
    env = parallel_env(quick(max_turns=12), render_mode="ansi")
    yield env
    env.close()


def test_pettingzoos_own_test(both):
    parallel_api_test(both)


def test_seats_masks_rewards_and_ends(both):
    ends, waits = set(), 0
    for agent in both.possible_agents:
        both.action_space(agent).seed(0)
    for seed in range(8):
        seen, infos = both.reset(seed=seed)
        while both.agents:
            assert all(both.observation_space(agent).contains(seen[agent]) for agent in seen)
            assert [seen[agent]["observation"]["seat"].argmax() for agent in seen] == [0, 1]
            actions = {a: both.action_space(a).sample(seen[a]["action_mask"]) for a in seen}
            waiting = [agent for agent in seen if infos[agent]["waiting"]]
            assert all(actions[agent].tolist() == [PASS, PASS] for agent in waiting)
            waits += len(waiting)
            seen, rewards, ended, cut, infos = both.step(actions)
            assert all(info.get("illegal") != "masked" for info in infos.values())
            assert rewards["p1"] == -rewards["p2"] and (ended["p1"] or not rewards["p1"])
        ends.add((ended["p1"], cut["p1"], abs(rewards["p1"])))
    assert waits and ends == {(True, False, 1), (False, True, 0)}
    with pytest.raises(RuntimeError, match="reset"):
        both.step(actions)


def test_gymnasiums_own_check_and_a_loss_to_the_teacher():
    with gymnasium.make(
        "vgc_rl.envs:VGC-v0", opponent="fuzzy_heuristic", config=quick(), render_mode="ansi"
    ) as env:
        check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
        results, seats = [], set()
        for seed in range(4):
            (seen, info), ended = env.reset(seed=seed), False
            seats.add(seen["seat"].argmax())
            while not ended:
                action = env.action_space.sample(
                    tuple(info["action_mask"].astype(np.int8).reshape(2, -1))
                )
                seen, reward, ended, _, info = env.step(action)
            results.append(reward)
            assert f"{'You' if reward < 0 else 'The foe'}: 0 left" in env.render() == env.render()
    assert sum(results) < 0 and seats == {0, 1}


def previews(env, *seeds):
    """The teams of a battle for each seed."""
    boards = []
    for seed in seeds:
        env.reset(seed=seed)
        boards.append(env.render())
    return boards


def test_a_copy_draws_its_own_battles_until_it_is_seeded(both):
    seeded = previews(both, 5, None)
    with leaving_no_process():
        one, other = (pickle.loads(pickle.dumps(both)) for _ in range(2))
        assert previews(one, None, None, None) != previews(other, None, None, None)
        assert previews(one, 5, None) == previews(other, np.int64(5), None) == seeded
        assert "=== Team preview ===" in one.render()
        del one, other  # Never closed.


@pytest.mark.parametrize("make", [parallel_env, SingleAgentEnv])
def test_a_configs_seed_is_the_first_seed(make):
    env = make(config=quick(seed=0), render_mode="ansi")
    assert previews(env, None, None) == previews(env, np.uint8(0), None) != previews(env, 1, None)
    env.close()


def test_a_vector_of_them_plays_through_its_resets():
    with leaving_no_process():
        envs = gymnasium.make_vec("vgc_rl.envs:VGC-v0", 2, config=quick(max_turns=2))
        seen, _ = envs.reset()
        cuts = sum(envs.step(envs.action_space.sample())[3] for _ in range(12))
        envs.close()
    assert seen["pokemon"].shape[:2] == (2, 12) and cuts.min() > 1


def test_flat_observations_end_with_the_masks(both):
    flat = FlatObservations(both, ["field"])
    seen, nested = flat.reset(seed=1)[0]["p2"], both.reset(seed=1)[0]["p2"]
    assert flat.observation_space("p2").contains(seen)
    assert seen.tolist() == [*nested["observation"]["field"], *np.ravel(nested["action_mask"])]


def test_the_supersuit_example_trains():
    pytest.importorskip("supersuit")
    with leaving_no_process():
        model = runpy.run_path(str(ROOT / "examples" / "supersuit_ppo.py"))["train"](128, 1)
    assert model.num_timesteps == 128 and model.policy.action_net.bias.any()


@pytest.fixture
def seat(showdown):
    charizard = mon("Charizard", "protect,airslash", item="charizarditey")
    venusaur = mon("Venusaur", "helpinghand,sludgebomb", item="venusaurite")
    return Duel(showdown, [charizard, venusaur], []).seats[0]


@pytest.mark.parametrize(
    ("action", "sent", "illegal"),
    [
        ([4, 2], "move 2 2, move 1 -1", ""),
        ([GIMMICK + 5, SWITCH + 3], "move 2 -2 mega, switch 4", ""),
        ([GIMMICK, GIMMICK + 4], "move 1 mega, move 2 2", "jointly"),
        ([SWITCH + 2, SWITCH + 2], "switch 3, switch 4", "jointly"),
        ([9, 3], "move 1, move 2 1", "masked"),
    ],
)
def test_what_an_action_means(seat, action, sent, illegal):
    reading = read_action(seat.choices, action)
    assert (seat.choices.text(*reading.joint_action[:2]), reading.illegal) == (sent, illegal)
    assert read_action(seat.choices, reading.played).illegal == ""


def test_an_actions_features_lie_in_its_own_row(seat):
    [options] = Observer(Config(), seat.dex).observe([seat])["options"]
    assert options.any(1).tolist() == slot_masks(seat.choices).tolist()
    for name, rows in {"at_foe_1": [4, 16, 34, 46], "switch": [26, 27, 56, 57]}.items():
        assert options[:, COLUMNS["options"].index(name)].nonzero()[0].tolist() == rows
    with pytest.raises(ValueError, match="two whole numbers"):
        read_action(seat.choices, [0.5, 30])


def test_the_mask_of_pairs_is_exact(seat):
    [legal] = Observer(Config(), seat.dex).observe([seat])["legal"]
    played = [[not read_action(seat.choices, [a, b]).illegal for b in range(30)] for a in range(30)]
    assert legal.tolist() == played and not legal[GIMMICK, GIMMICK + 2] and legal[GIMMICK, 2]
