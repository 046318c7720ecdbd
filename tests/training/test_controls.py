"""Each training control has its effect."""

import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from support import DATA, ROOT, configure, curves, matches, released_observations

from vgc_rl.agents.inference import predict
from vgc_rl.agents.roster import Link, NeuralSpec
from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.learning.batches import as_batch
from vgc_rl.learning.hardware import Hardware
from vgc_rl.policy.architecture import RELATIONAL, Architecture
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.replays.examples import examples_in
from vgc_rl.replays.shards import read_replays
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.runtime.context import open_context
from vgc_rl.teams.sampling import draw_training_battle
from vgc_rl.training import evaluator, saver, seed_pool, train_loop
from vgc_rl.training.networks import new_network

CHECKPOINT = Path("checkpoints/ppo_checkpoint.pt")
CURVES = Path("runs/ppo_training")


@pytest.fixture(scope="module")
def examples(dex):
    replays = read_replays(DATA / "v1/replays/fuzzy_heuristic/000001.jsonl.gz")
    return examples_in(replays, dex, architecture=Architecture(8, 1, RELATIONAL))


def train(context, **changes):
    """How far each weight moved at most."""
    before = Checkpoint.load(CHECKPOINT).network(context.dex).state_dict()
    configure(context, **{"num_episodes": 3, "eval_battles": 0, "min_lr": 1} | changes)
    train_loop.train(context)
    after = Checkpoint.load(CHECKPOINT).weights
    return {name: (after[name] - before[name]).abs().max().item() for name in before}


def series(tag):
    return [value for _, value in curves(CURVES)[tag]]


def test_each_head_has_its_own_learning_rate(context):
    moved = train(context, lr=1e-5, policy_lr=1e-9, value_lr=1e-2)
    assert moved["option_out.weight"] < 1e-7 < moved["summary_in.weight"] < 1e-3
    assert moved["value_head.0.weight"] > 1e-3


def test_a_huge_epsilon_stills_adam(context):
    assert max(train(context, optimizer="adam", adam_eps=1e6).values()) < 1e-7


def test_the_limit_and_the_saves_count_decisions(context, monkeypatch, caplog):
    saved, save = [], saver.Saver.save
    monkeypatch.setattr(saver.Saver, "save", lambda self: (save(self), saved.append(done()))[0])

    def done():
        return Checkpoint.load(CHECKPOINT).training["progress"]["decisions"]

    limit = done() + 150
    train(context, num_episodes=None, max_decisions=limit, save_decisions=100, save_seconds=999)
    counts = [saved[0], *series("progress/decisions")]
    assert counts[-2] < limit <= counts[-1]
    due = [now for then, now in itertools.pairwise(counts) if now // 100 > then // 100]
    assert saved[1:-1] == due and 0 < len(due) < len(counts) - 1
    train_loop.train(context)
    assert "raise max_decisions, or unset it" in caplog.text


def test_a_buffer_adds_steps_and_the_returns_std_is_kept(context):
    options = {"target_kl": None, "batch_size": 1, "ppo_epochs": 1, "standardise_returns": True}
    before = Checkpoint.load(CHECKPOINT).training["progress"]["decisions"]
    train(context, max_turns=100, num_episodes=5, buffer_decisions=10_000, **options)
    new = np.diff([before, *series("progress/decisions")])
    battles = context.config.rollouts_per_episode * new.cumsum() / new
    assert series("train/optimizer_steps") == np.ceil(battles).tolist()
    assert Checkpoint.load(CHECKPOINT).training["returns"]["variance"] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("mode", ["greedy", "sampled"])
def test_the_mode_of_evaluation(context, monkeypatch, mode):
    seen, play = [], evaluator.play_pairings
    monkeypatch.setattr(
        evaluator, "play_pairings", lambda *a, **k: seen.extend(a[2]) or play(*a, **k)
    )
    train(context, eval_mode=mode, eval_battles=2)
    agents = [agent for pairing in seen for agent in pairing[:2] if isinstance(agent, NeuralSpec)]
    assert len(agents) > len(seen) and {agent.greedy for agent in agents} == {mode == "greedy"}


def test_deterministic_reaches_torch(context):
    for wanted in (True, False):
        Hardware.set_up(context.config.model_copy(update={"deterministic": wanted}))
        assert torch.are_deterministic_algorithms_enabled() == wanted


def test_traces_hold_whole_battles_and_every_weights_gradient(context):
    train(context, max_turns=100, num_episodes=5, trace_interval=2, trace_battles=1)
    [path] = (CURVES / "traces").glob("*.json")
    summary, arrays = json.loads(path.read_bytes()), np.load(path.with_suffix(".npz"))
    [battle] = summary["battles"]
    side = battle["players"].index("learner")
    assert summary["episode"] == 4 and set(arrays["battle"]) == {0} and arrays["turn"][0] == 0
    assert arrays["reward"][arrays["side"] == side][-1] == (1 if battle["winner"] == side else -1)
    assert set(summary["gradients"]) == set(Checkpoint.load(CHECKPOINT).weights)
    assert summary["gradients"]["option_out.weight"]["norm"] > 0


def test_the_networks_shape_and_initial_scales(context, examples):
    usual = new_network(context.config, context.dex, "a")
    configure(context, hidden_init_scale=2, policy_init_scale=1e-4, value_init_scale=3)
    scaled = new_network(context.config, context.dex, "a")
    assert torch.equal(scaled.field_in.weight, 2 * usual.field_in.weight)
    assert torch.equal(scaled.value_head[-1].weight, 3 * usual.value_head[-1].weight)
    legal = examples["legal"].sum((1, 2))
    assert predict(scaled, examples)[0].exp().amax(1) == pytest.approx(1 / legal, rel=0.05)

    configure(context, activation="tanh", policy_layers=(12, 6), value_layers=(5, 3))
    network = Checkpoint.from_bytes(
        Checkpoint.of(new_network(context.config, context.dex, "a")).to_bytes()
    ).network(context.dex)
    assert {type(m).__name__ for m in network.modules()} & {"ReLU", "Tanh"} == {"Tanh"}
    assert [
        tuple(network.get_parameter(f"{name}.weight").shape)
        for name in ("option_deeper.0", "value_head.2")
    ] == [(6, 12), (3, 5)]
    assert predict(network, examples)[1].isfinite().all()
    with pytest.raises(UserError, match=r"activation=relu \(now tanh\)"):
        train_loop.train(context)


def test_standardising_follows_the_data_and_changes_no_output(context, examples):
    configure(context, standardise_observations=True)
    network = new_network(context.config, context.dex, "a")
    before = predict(network, examples)
    for rows in (slice(10), slice(10, None)):
        network.observe(as_batch({name: column[rows] for name, column in examples.items()}))
    field = examples["field"].astype(np.float32)
    assert network.field_in.mean == pytest.approx(field.mean(0), abs=1e-5)
    assert network.field_in.variance == pytest.approx(field.var(0), abs=1e-5)
    after = predict(network, examples)
    assert after[1] == pytest.approx(before[1], abs=1e-4)
    assert after[0].exp() == pytest.approx(before[0].exp(), abs=1e-4)


def test_version_2_opens_whole_and_plays_the_same(dex):
    examples = released_observations()
    checkpoint = Checkpoint.load(DATA / "v2" / "checkpoint.pt")
    expected = json.loads((DATA / "v2" / "expected.json").read_bytes())
    assert checkpoint.architecture.settings()["value_layers"] == (6, 4)
    assert predict(checkpoint.network(dex), examples)[1] == pytest.approx(
        expected["values"], abs=1e-3
    )


def test_a_stored_relational_network_plays_the_same(dex):
    examples = released_observations()
    network = Checkpoint.load(DATA / "v3" / "relational.pt").network(dex)
    expected = json.loads((DATA / "v3" / "relational.json").read_bytes())
    log_probs, values, _ = predict(network, examples)
    taken = log_probs[range(len(values)), examples["action"]]
    assert values == pytest.approx(expected["values"], abs=1e-3)
    assert taken == pytest.approx(expected["log_probs"], abs=1e-3)


@pytest.fixture
def plugged(context):
    """With the worked example's settings."""
    example = load_config(ROOT / "examples" / "plug_ins.ppoconfig")
    configure(context, **{key: getattr(example, key) for key in example.model_fields_set})
    return context


def test_a_users_reward_early_end_features_and_opponent(plugged, showdown, teams):
    config, network = plugged.config, new_network(plugged.config, plugged.dex, "b")
    agents = {"us": NeuralSpec(Checkpoint.of(network).to_bytes(), False), "them": "fuzzy_heuristic"}
    job = PlayJob(
        matches(teams, ("us", "them"), 6), agents, 6, 100, "trajectories", "us", config.reward
    )
    whole = job.run(showdown, Link()).outcomes
    for outcome in whole:
        [trajectory] = outcome.trajectories
        assert outcome.winner == 1 and -1.41 < trajectory.rewards.sum() < -1.09
        assert trajectory.rewards[:-1].any() and trajectory.observations["extra"][-1, 0] < 0
    cut = replace(job, early_end=config.early_end).run(showdown, Link()).outcomes
    assert any(
        not a.ended and a.trajectories[0].next_value and a.turns <= b.turns
        for a, b in zip(cut, whole, strict=True)
    )

    agents["them"] = find_agent(plugged.config, plugged.dex, config.opponent, greedy=True)
    assert all(
        o.ended and o.turns
        for o in replace(job, matches=job.matches[:2]).run(showdown, Link()).outcomes
    )
    broken = replace(job, matches=job.matches[:1], reward="builtins:isinstance")
    assert "TypeError" in broken.run(showdown, Link()).outcomes[0].error


def test_a_users_team_sampler(plugged):
    def mirrors(iteration):
        specs = [
            draw_training_battle(plugged.config, plugged.config.rng(n), plugged.teams, iteration)
            for n in range(20)
        ]
        return sum(spec.teams[0] == spec.teams[1] for spec in specs)

    assert mirrors(0) == 20 > 2 * mirrors(20)
    configure(plugged, team_sampler="builtins:print")
    with pytest.raises(UserError, match="one team from each list"):
        mirrors(0)


def test_the_worked_example_trains_from_the_workspace(plugged):
    shutil.copytree(ROOT / "examples", "examples")
    configure(plugged, opponent_prob=0.5, rollouts_per_episode=6, num_episodes=1, eval_battles=0)
    with open_context(plugged.config) as context:
        seed_pool.seed_pool(context, fresh=True)
        train_loop.train(context)
    assert context.dispatcher.failures.count == 0 and series("win_rate/opponent_sampled")
    assert Checkpoint.load(CHECKPOINT).architecture.extra_columns == ("hp_lead", "sleeping_foes")

    configure(plugged, extra_features=None)
    with pytest.raises(UserError, match="and trust it"):
        find_agent(plugged.config, plugged.dex, "latest", greedy=True)


def test_a_plug_in_that_cannot_load_stops_training_before_it_starts(context):
    with pytest.raises(UserError, match=r"Cannot load absent:reward.*No module named 'absent'"):
        train(context, reward="absent:reward")
    with pytest.raises(UserError, match="should be a function"):
        train(context, reward="math:pi")
