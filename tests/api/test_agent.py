"""What an `Agent` can do, and `train`'s forked runs and callback."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from support import ROOT

import vgc_rl
from vgc_rl.coach.duel import save_duel
from vgc_rl.envs import SingleAgentEnv, VectorEnv
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.rollout.arena import Match

CONFIG = vgc_rl.Config(realistic_teams=0, review_outcomes=16, open_team_sheets=1)


@pytest.fixture
def agent(workspace):
    return vgc_rl.load_agent("pretrained", CONFIG)


@pytest.fixture(scope="module")
def env():
    with SingleAgentEnv("fuzzy_heuristic", CONFIG) as env:
        yield env


def test_predict_takes_one_observation_or_a_batch_and_plays_well(agent):
    envs = VectorEnv(12, "random", CONFIG)
    (seen, _), results = envs.reset(seed=0), []
    for _ in range(16):
        actions, state = agent.predict(seen, deterministic=True)
        alone, _ = agent.predict({name: rows[5] for name, rows in seen.items()}, deterministic=True)
        assert state is None and actions.shape == (12, 2) and (alone == actions[5]).all()
        sampled, _ = agent.predict(seen)
        assert seen["legal"][np.arange(12), sampled[:, 0], sampled[:, 1]].all()
        seen, rewards, ended, *_ = envs.step(actions)
        results += rewards[ended].tolist()
    envs.close()
    assert len(results) >= 12 and np.mean(results) > 0.7


def test_an_agent_pickles_with_the_changes_to_its_network(agent):
    next(agent.network.parameters()).data.fill_(0.5)
    assert (next(pickle.loads(pickle.dumps(agent)).network.parameters()) == 0.5).all()


def test_predict_explains_what_it_cannot_read(agent, env):
    seen, _ = env.reset(seed=0)
    for observation, message in [
        (seen["field"], "dict of arrays"),
        ({"field": seen["field"]}, "without `keys`"),
        ({"p1": seen, "p2": seen}, "one side"),
        (seen | {"field": seen["field"] * np.nan}, "outside the observation space"),
        (seen | {"options": seen["options"][:30]}, "shape"),
        (seen | {"legal": 0 * seen["legal"]}, "no legal action"),
    ]:
        with pytest.raises(vgc_rl.UserError, match=message):
            agent.predict(observation)
    for name, message in [("random", "no network"), ("search:pretrained", "analyse")]:
        with pytest.raises(vgc_rl.UserError, match=message):
            vgc_rl.load_agent(name).predict(seen)


def test_analyse_agrees_with_the_network_in_an_environment_and_reads_a_replay(agent, env):
    seen, _ = env.reset(seed=1)
    assert all(choice.value is None for choice in agent.analyse(env))
    seen, *_ = env.step(agent.predict(seen, deterministic=True)[0])
    choices = agent.analyse(env)
    logits, _ = agent.network({name: torch.from_numpy(a)[None] for name, a in seen.items()})
    chances = logits.softmax(1).view(30, 30)
    assert len(choices) == seen["legal"].sum()
    assert [c.probability for c in choices] == pytest.approx(
        [chances[c.action].item() for c in choices], abs=1e-3
    )
    assert all(-1 <= choice.value <= 1 for choice in choices[:8]) and choices[8].value is None

    env.step(choices[0].action)
    seat = env.battle.seat
    path = save_duel(Path(), Match(env.battle.game.match.spec, ("You", "Agent")), seat)
    from_log = agent.analyse(path, 1, side=seat.role)
    assert {choice.text for choice in from_log} >= {choices[0].text} and from_log[0].value
    assert sum(choice.probability for choice in agent.analyse(path, 0)) == pytest.approx(1)
    with pytest.raises(vgc_rl.UserError, match="no turn 40"):
        agent.analyse(path, 40)


def test_a_change_to_the_network_goes_wherever_the_agent_does(agent, env):
    seen, calls = env.reset(seed=0)[0], []
    hook = agent.network.value_head[-1].register_forward_hook(lambda *_: calls.append(1))
    agent.predict(seen)
    hook.remove()
    assert calls
    with torch.no_grad():
        for weight in agent.network.parameters():
            weight.zero_()
    agent.save("blank.pt")
    agent.save("blank.pt")
    assert not any(weight.any() for weight in vgc_rl.load_agent("blank.pt").network.parameters())
    config = vgc_rl.Config(num_envs=1, max_turns=15)
    assert vgc_rl.evaluate(agent, "pretrained", 8, config=config).wins <= 1


def test_save_replaces_no_other_file(context):
    agent, run = vgc_rl.load_agent("latest", context.config), context.config.checkpoint_path
    for path in (run, Path("settings.ppoconfig"), run.parent):
        with pytest.raises(vgc_rl.UserError, match="not an agent that `save` wrote"):
            agent.save(path)
    assert Checkpoint.load(run).training


def test_the_example_plays_and_fine_tunes_until_its_callback_stops(command, context, capsys):
    example = runpy.run_path(str(ROOT / "examples" / "use_an_agent.py"))
    changes = {"num_episodes": None, "review_outcomes": 16}
    agent = vgc_rl.load_agent("latest", context.config.model_copy(update=changes))
    example["play"](agent)
    tuned = example["fine_tune"](agent, 3)
    printed = capsys.readouterr().out
    assert printed.count("%") == 3 and "Iteration 3" in printed and "Iteration 4" not in printed
    assert tuned.name == "shrunk/latest" and tuned == vgc_rl.load_agent(tuned.name, tuned.config)
    start = Checkpoint.load(Path("checkpoints/shrunk/pool/seed_start.pt")).weights
    assert all(torch.equal(start[name], w) for name, w in agent.network.state_dict().items())

    seen = []
    vgc_rl.train(
        agent.config, start=agent, name="shrunk", callback=lambda n, _: seen.append(n) or n < 5
    )
    assert seen == [4, 5]
    next(agent.network.parameters()).data += 1
    with pytest.raises(vgc_rl.UserError, match="other weights"):
        vgc_rl.train(start=agent, name="shrunk")
