"""The learner's mathematics, on values worked by hand and on tiny games."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from vgc_rl.actor_critic import Acting, ActorCritic, Evaluation, ParameterGroup
from vgc_rl.config import Config
from vgc_rl.learning import losses, ppo
from vgc_rl.learning.advantages import RunningMoments, advantages, discounts_for, explained_variance
from vgc_rl.learning.batches import concatenate, select
from vgc_rl.learning.experience import experience_from, with_earlier
from vgc_rl.learning.hardware import CPU, Hardware
from vgc_rl.learning.pool import Pool, opponent_weights
from vgc_rl.learning.schedule import Progress, Schedule
from vgc_rl.learning.thinning import thin
from vgc_rl.packed_rows import PackedRows
from vgc_rl.reporting.intervals import wilson_interval

VALUES = np.array([0.1, 0.4, 0.6], np.float32)
WIN = np.array([0, 0, 1], np.float32)
UNDISCOUNTED = np.ones(3, np.float32)


@pytest.mark.parametrize(
    ("gamma", "gae_lambda", "expected"),
    [
        (1, 0, [0.3, 0.2, 0.4]),
        (1, 1, [0.9, 0.6, 0.4]),
        (1, 0.5, [0.5, 0.4, 0.4]),
        (0.5, 1, [0.15, 0.1, 0.4]),
    ],
)
def test_advantages(gamma, gae_lambda, expected):
    assert advantages(VALUES, WIN, 0, gamma * UNDISCOUNTED, gae_lambda) == pytest.approx(
        expected, abs=1e-6
    )


def test_a_trajectory_cut_short_bootstraps():
    assert advantages(VALUES, 0 * WIN, 0.8, UNDISCOUNTED, 1) == pytest.approx(
        [0.7, 0.4, 0.2], abs=1e-6
    )
    assert advantages(VALUES, 0 * WIN, 0.0, UNDISCOUNTED, 1) == pytest.approx(-VALUES, abs=1e-6)


def trajectory(values, reward, actions=None, log_probs=None):
    steps = len(values)
    return SimpleNamespace(
        observations={"step": np.zeros(steps)},
        actions=np.zeros(steps, np.int64) if actions is None else actions,
        log_probs=np.zeros(steps, np.float32) if log_probs is None else log_probs,
        values=values,
        baselines=values,
        rewards=np.append(np.zeros(steps - 1), reward).astype(np.float32),
        turns=np.arange(steps + 1),
        next_value=0.0,
    )


def test_advantages_do_not_leak_across_battles():
    experience = experience_from(
        [trajectory(VALUES, 1), trajectory(VALUES, -1)], Config(gae_lambda=1)
    )
    assert experience["target"] == pytest.approx([1, 1, 1, -1, -1, -1])


def test_a_half_life_counts_turns_and_not_decisions():
    assert discounts_for(np.array([1, 1, 2, 4]), 1, 2) == pytest.approx([1, 0.5**0.5, 0.5])
    experience = experience_from([trajectory(VALUES, 1)], Config(gae_lambda=1, gamma_half_life=2))
    assert experience["target"] == pytest.approx([0.5, 0.5**0.5, 1])


def test_rewards_along_the_way_are_credited_only_to_what_came_before():
    rewards = np.array([0, 2, 1], np.float32)
    assert advantages(0 * VALUES, rewards, 0, UNDISCOUNTED, 1) == pytest.approx([3, 3, 1])


def test_standardised_returns_do_not_depend_on_the_size_of_the_rewards():
    returns, config = RunningMoments(), Config(gae_lambda=1)
    experience = experience_from([trajectory(VALUES, 50), trajectory(VALUES, -50)], config, returns)
    assert experience["target"] == pytest.approx([1, 1, 1, -1, -1, -1])
    experience_from([trajectory(VALUES, 20)], config, returns)
    assert returns.std == pytest.approx(np.std([50, -50, 20]))


def test_the_buffer_keeps_all_that_is_new_and_then_the_newest():
    buffer = None
    for reward in (1, 2, 3):
        new = experience_from([trajectory(VALUES, reward)], Config(gae_lambda=1))
        buffer = with_earlier(new, buffer, 7)
    assert buffer["target"] == pytest.approx([3, 3, 3, 2, 2, 2, 1])
    assert buffer["is_new"].tolist() == [True] * 3 + [False] * 4
    assert with_earlier(new, buffer, 2) is new


def test_clipping_removes_only_the_gain_from_moving_too_far():
    log_ratio = torch.tensor([1.5, 1.5, 0.5, 1.1]).log()
    loss = losses.clipped_policy_loss(log_ratio, torch.tensor([2.0, -1, -1, 1]), 0.2)
    assert loss.item() == pytest.approx(-(2.4 - 1.5 - 0.8 + 1.1) / 4)
    assert losses.clip_fraction(log_ratio, 0.2, torch.ones(4)).item() == 0.75


def test_thinning_drops_small_advantages_and_keeps_every_mean():
    rng = np.random.default_rng(0)
    scaled = rng.standard_normal(200_000).astype(np.float32)
    rows, weights = thin(abs(scaled), rng)
    assert 0.6 < len(rows) / len(scaled) < 0.75
    assert set(np.flatnonzero(abs(scaled) > 0.8)) <= set(rows)
    for term in (scaled**2, abs(scaled) < 0.3, np.ones_like(scaled)):
        assert (weights * term)[rows].mean() == pytest.approx(term.mean(), abs=0.01)
    assert thin(abs(scaled[:5]), rng).rows.tolist() == [0, 1, 2, 3, 4]


def test_statistics():
    uniform = Evaluation.of(torch.zeros(1, 4), torch.tensor([2]), torch.zeros(1), {})
    assert uniform.entropy.item() == -uniform.log_probs.item() == pytest.approx(np.log(4))
    kl = losses.approximate_kl(torch.tensor([2.0, 9.0]).log(), torch.tensor([True, False]))
    assert kl.item() == pytest.approx(1 - np.log(2))
    assert explained_variance(VALUES, VALUES) == 1
    assert explained_variance(VALUES * 0, VALUES) == 0
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


class BlindPolicy(ActorCritic):
    """A policy over three actions that sees nothing."""

    def __init__(self, logits=(0.0, 0.0, 0.0)):
        super().__init__()
        self.logits = nn.Parameter(torch.tensor(logits))
        self.value = nn.Parameter(torch.zeros(1))

    def act(self, observations):
        size = len(observations["step"])
        return Acting(self.logits.expand(size, 3), self.value.expand(size), {})

    def evaluate_actions(self, batch, config):
        logits, values, _ = self.act(batch)
        return Evaluation.of(logits, batch["action"], values, {})

    def parameter_groups(self):
        return [ParameterGroup({self.logits}, "policy"), ParameterGroup({self.value}, "value")]


def train_on(rewards_for, iterations, config, lr=0.02, hardware=CPU, logits=(0.0, 0.0, 0.0)):
    """`rewards_for` maps the actions [games, 2 seats] to rewards of the same shape."""
    torch.manual_seed(0)
    model, rng, history = BlindPolicy(logits), np.random.default_rng(0), []
    optimizer = ppo.make_optimizer(model, config)
    optimizer.set_rate(lr)
    for _ in range(iterations):
        log_probs = model.logits.detach().log_softmax(0)
        actions = torch.multinomial(log_probs.exp(), 256, replacement=True).numpy()
        rewards = rewards_for(actions.reshape(-1, 2)).ravel()
        value = model.value.detach().numpy().copy()
        trajectories = [
            trajectory(value, reward, np.array([action]), log_probs.numpy()[[action]])
            for action, reward in zip(actions, rewards, strict=True)
        ]
        statistics = ppo.update(
            model, optimizer, experience_from(trajectories, config), config, 2, rng, hardware
        )
        history.append(model.logits.detach().softmax(0))
    return torch.stack(history), statistics


def test_ppo_solves_a_bandit():
    history, _ = train_on(lambda actions: np.array([-0.5, 1.0, 0.3])[actions], 60, Config())
    assert history[-1, 1] > 0.95


def test_self_play_finds_the_equilibrium_of_a_lopsided_rock_paper_scissors():
    """Rock's win over scissors counts double, which favours paper. The expected shares are the
    quantal response equilibrium at this entropy bonus. The bonus alone would lead to a third."""
    payoffs = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]], float)

    def rewards(actions):
        return payoffs[actions, actions[:, ::-1]]

    history, _ = train_on(rewards, 200, Config(entropy_coef=0.3), logits=(1.5, 0.0, 0.0))
    assert history[0, 0] > 0.65
    assert history[40:].mean(0).tolist() == pytest.approx([0.31, 0.47, 0.22], abs=0.06)


def test_the_device_does_not_change_the_algorithm():
    class NamedCuda(Hardware):
        """It has a GPU's name, and computes on the CPU."""

        precision = CPU.precision

    def rewards(actions):
        return np.array([-1.0, 0.1, 1.0])[actions]

    on_cpu, _ = train_on(rewards, 3, Config())
    elsewhere, _ = train_on(rewards, 3, Config(), hardware=NamedCuda(torch.device("cuda")))
    assert torch.equal(on_cpu, elsewhere)


def test_target_kl_stops_an_update_early():
    def steps(target_kl):
        config = Config(target_kl=target_kl, ppo_epochs=5)
        return train_on(lambda actions: actions - 1.0, 1, config)[1]["optimizer_steps"]

    assert (steps(1e-6), steps(1), steps(None)) == (1, 10, 10)


def test_a_non_finite_loss_changes_no_weight():
    model, config = BlindPolicy(), Config(target_kl=10)
    experience = experience_from([trajectory(VALUES, float("nan"))], config)
    with pytest.raises(FloatingPointError):
        ppo.update(
            model,
            ppo.make_optimizer(model, config),
            experience,
            config,
            1,
            np.random.default_rng(0),
        )
    assert all(parameter.isfinite().all() for parameter in model.parameters())


def test_harder_opponents_are_drawn_more_often():
    assert opponent_weights(np.array([0.5, 1.0])) == pytest.approx([0.27 / 0.29, 0.02 / 0.29])
    pool, rng = Pool(clones=["hard", "easy"]), np.random.default_rng(0)
    pool.record("hard", [0] * 50)
    pool.record("easy", [1] * 50)
    assert 450 < [pool.draw(rng) for _ in range(500)].count("hard") < 500


def test_the_pool_is_bounded_and_keeps_its_clones_and_newest():
    pool = Pool(clones=["seed"], snapshots=["tough", "beaten"], scores={"seed": 1, "beaten": 0.9})
    pool.add_snapshot("new", capacity=2)
    assert pool.members == ["seed", "tough", "new"]


def rates_of(schedule, iterations, **limits):
    """After each of those iterations, which take 15 seconds and 180 decisions each."""
    config = Config(**{"lr": 1, "min_lr": 0} | limits)
    for number in iterations:
        before, after = (
            Progress(n, decisions=180 * n, seconds=15 * n) for n in (number - 1, number)
        )
        schedule.advance(config, before, after)
        yield schedule.learning_rate(config)


def test_schedules_follow_a_limit_then_time_then_the_horizon():
    def rate(total_seconds, iteration, **limits):
        *_, last = rates_of(Schedule(1, total_seconds), range(1, iteration + 1), **limits)
        return pytest.approx(last)

    assert rate(100, 5, num_episodes=10) == 0.5
    assert rate(100, 5, max_decisions=1000) == 0.1
    assert rate(100, 5, num_episodes=10, max_decisions=9000) == 0.5
    assert (rate(100, 5), rate(None, 1000), rate(None, 2100)) == (0.25, 0.5, 0)


def test_when_the_end_moves_the_rate_does_not_jump():
    nearer = rates_of(Schedule(0.8, total_seconds=15 * 104), range(101, 105))
    assert list(nearer) == pytest.approx([0.6, 0.4, 0.2, 0])
    farther = [3e-5, *rates_of(Schedule(0), range(101, 141), lr=1.5e-3, min_lr=3e-5)]
    assert max(np.divide(farther[1:], farther[:-1])) < 1.201
    assert farther[-1] == pytest.approx(3e-5 + 1.47e-3 * (1 - 140 / 2000))


@pytest.mark.parametrize(("episodes", "warm"), [(3, 0), (4, 1), (8, 2), (100, 5)])
def test_warm_up_takes_at_most_a_quarter(episodes, warm):
    config = Config(num_episodes=episodes, warmup_episodes=5)
    assert sum(Schedule().is_warming_up(config, Progress(n + 1)) for n in range(episodes)) == warm


def test_packed_rows_give_back_the_arrays_that_were_joined():
    rng = np.random.default_rng(0)
    parts = [
        (rng.normal(size=(size, 6, 3)) * (rng.random((size, 6, 1)) < share)).astype(np.float16)
        for size, share in ((4, 0.3), (1, 0), (2, 1), (3, 0.5))
    ]
    columns = [*map(PackedRows.of, parts[:-1]), parts[-1]]  # The buffer's rows come padded.
    joined = concatenate([{"x": column} for column in columns])
    assert np.array_equal(select(joined)["x"], np.concatenate(parts))
    assert np.array_equal(joined["x"][np.array([9, 0])], [parts[-1][-1], parts[0][0]])
    assert len(PackedRows.of(abs(parts[1])).rows) == 1
