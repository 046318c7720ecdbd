"""The vector environment, what environments share with training, and outside models."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support import leaving_no_process

import vgc_rl
from examples import maskable_ppo
from vgc_rl.agents.roster import Link, NeuralSpec
from vgc_rl.config import Config
from vgc_rl.envs import SingleAgentEnv, TextEnv, VectorEnv, parallel_env
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.training.networks import new_network, with_turn_head

PLUG_INS = {
    "reward": "examples.plug_ins:reward",
    "early_end": "examples.plug_ins:early_end",
    "extra_features": "examples.plug_ins:FEATURES",
}


def quick(**settings):
    return Config(realistic_teams=0, **settings)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_it_gives_what_gymnasiums_own_vector_does(mode):
    settings = {"config": quick(max_turns=7), "opponent": "fuzzy_heuristic", "render_mode": "ansi"}
    with leaving_no_process():
        ours = gymnasium.make_vec("vgc_rl.envs:VGC-v0", 2, autoreset_mode=mode, **settings)
        theirs = gymnasium.make_vec(
            "vgc_rl.envs:VGC-v0", 2, "sync", {"autoreset_mode": mode}, **settings
        )
        assert isinstance(ours, VectorEnv) and ours.observation_space == theirs.observation_space
        assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
        ours.action_space.seed(0)
        ends = np.zeros(2)
        for _ in range(50):
            actions = ours.action_space.sample()
            step = ours.step(actions)
            assert data_equivalence(step, theirs.step(actions), exact=True)
            assert step[0] in ours.observation_space
            assert (ours.action_masks() == step[4]["action_mask"]).all()
            ends += step[2].sum(), step[3].sum()
        partly = [
            env.reset(options={"reset_mask": np.array([True, False])}) for env in (ours, theirs)
        ]
        assert data_equivalence(partly[0][0], partly[1][0], exact=True)
        assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)
        with pytest.raises(ValueError, match="each of the 2 battles, not 1"):
            ours.step(actions[:1])
        assert ends.all() and ours.render() == theirs.render()
        ours.close()
        theirs.close()


@pytest.mark.parametrize("settings", [{"num_envs": 0}, {"autoreset_mode": "Disabled"}])
def test_what_it_cannot_do_is_refused(settings):
    with pytest.raises(vgc_rl.UserError, match=next(iter(settings))):
        VectorEnv(**settings)


def test_an_environment_gives_the_observations_and_rewards_of_training(showdown, dex):
    config = quick(open_team_sheets=0, max_turns=30, **PLUG_INS)
    learner = Checkpoint.of(with_turn_head(new_network(config, dex, "test"), config)).to_bytes()
    agents = {"us": NeuralSpec(learner, greedy=False), "them": "fuzzy_heuristic"}
    with SingleAgentEnv("fuzzy_heuristic", config) as env:
        cuts = set()
        for seed in range(6):
            seen, _ = env.reset(seed=seed)
            players = ("them", "us") if seen["seat"][1] else ("us", "them")
            match = Match(env.battle.game.match.spec, players)
            job = PlayJob(
                [match], agents, 1, 30, "trajectories", "us", config.reward, config.early_end
            )
            [outcome] = job.run(showdown, Link()).outcomes
            [trained] = outcome.trajectories
            for row, action in enumerate(trained.actions):
                assert seen in env.observation_space and seen.keys() - trained.observations == {
                    "seat"
                }
                for name in seen.keys() - {"seat"}:
                    assert (seen[name] == trained.observations[name][row]).all(), name
                seen, reward, ended, was_cut, info = env.step(divmod(action, 30))
                assert reward == pytest.approx(trained.rewards[row]) and not info["illegal"]
            if not outcome.ended:  # Training keeps its last decision only to bootstrap from.
                choices, game = env.battle.seat.choices, env.battle.game
                last = choices.find(outcome.answers[len(game.answers)][trained.side])
                *_, ended, was_cut, _ = env.step(divmod(choices.action_of(*last), 30))
            assert (ended, was_cut) == (outcome.ended, not outcome.ended)
            cuts.add(was_cut)
    assert cuts == {False, True}


def test_both_seats_and_the_text_environment_get_a_users_reward():
    config = quick(reward=PLUG_INS["reward"])
    env, total = parallel_env(config), 0.0
    seen, _ = env.reset(seed=0)
    env.action_space("p1").seed(0), env.action_space("p2").seed(0)
    while env.agents:
        actions = {a: env.action_space(a).sample(seen[a]["action_mask"]) for a in seen}
        seen, rewards, *_ = env.step(actions)
        total += np.array([*rewards.values()])
    env.close()
    assert total.sum() == pytest.approx(0) and 1.05 < total.max() < 1.45

    with TextEnv("fuzzy_heuristic", config) as text:
        text.reset(seed=0)
        parts = []
        while not text.info["end_reason"]:
            parts.append(text.step("anything")[3]["reward_parts"])
    assert not any(p["win"] for p in parts) and 1.05 < abs(sum(p["reward"] for p in parts)) < 1.45


def test_the_maskable_ppo_example_trains_and_plays_as_an_agent(workspace):
    with leaving_no_process():
        maskable_ppo.train(128, 4, quick(max_turns=4))
        config = Config(num_envs=1, max_turns=10)
        score = vgc_rl.evaluate("examples.maskable_ppo:agent", "random", 4, config=config)
    assert (score.battles, score.invalid_choices, score.errors) == (4, 0, 0)


def test_a_function_of_arrays_that_is_not_wrapped_is_explained(workspace):
    Path("bare_model.py").write_text("def act(observation, mask): ...", encoding="utf-8")
    with pytest.raises(vgc_rl.UserError, match="EnvPolicy"):
        vgc_rl.load_agent("bare_model:act")
