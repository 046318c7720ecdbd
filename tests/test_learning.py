"""The learner's mathematics, on values worked by hand and on tiny games."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from vgc_rl.config import Config
from vgc_rl.learning import losses, ppo
from vgc_rl.learning.advantages import advantages, explained_variance
from vgc_rl.learning.batches import set_learning_rate
from vgc_rl.learning.intervals import wilson_interval
from vgc_rl.learning.pool import Pool, opponent_weights
from vgc_rl.learning.schedule import Schedule

VALUES = np.array([0.1, 0.4, 0.6], np.float32)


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
    assert advantages(VALUES, 1, 0, gamma, gae_lambda) == pytest.approx(expected, abs=1e-6)


def test_an_episode_cut_short_bootstraps():
    assert advantages(VALUES, 0, 0.8, 1, 1) == pytest.approx([0.7, 0.4, 0.2], abs=1e-6)
    assert advantages(VALUES, 0, 0.0, 1, 1) == pytest.approx(-VALUES, abs=1e-6)


def episode(values, reward, actions=None, log_probs=None):
    steps = len(values)
    return SimpleNamespace(
        observations={"step": np.zeros(steps)},
        actions=np.zeros(steps, np.int64) if actions is None else actions,
        log_probs=np.zeros(steps, np.float32) if log_probs is None else log_probs,
        values=values,
        reward=reward,
        next_value=0.0,
    )


def test_advantages_do_not_leak_across_battles():
    experience = ppo.experience_from(
        [episode(VALUES, 1), episode(VALUES, -1)], Config(gae_lambda=1)
    )
    assert experience["target"] == pytest.approx([1, 1, 1, -1, -1, -1])


def test_clipping_removes_only_the_gain_from_moving_too_far():
    log_ratio = torch.tensor([1.5, 1.5, 0.5, 1.1]).log()
    loss = losses.clipped_policy_loss(log_ratio, torch.tensor([2.0, -1, -1, 1]), 0.2)
    assert loss.item() == pytest.approx(-(2.4 - 1.5 - 0.8 + 1.1) / 4)
    assert losses.clip_fraction(log_ratio, 0.2).item() == 0.75


def test_statistics():
    assert losses.entropy(torch.full((1, 4), 0.25).log()).item() == pytest.approx(np.log(4))
    assert losses.approximate_kl(torch.tensor([2.0]).log()).item() == pytest.approx(1 - np.log(2))
    assert explained_variance(VALUES, VALUES) == 1
    assert explained_variance(VALUES * 0, VALUES) == 0
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


class Table(nn.Module):
    """A policy over three actions that sees nothing."""

    def __init__(self):
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(3))
        self.value_head = nn.Linear(1, 1)

    def forward(self, batch):
        size = len(batch["step"])
        return self.logits.expand(size, 3), self.value_head(torch.zeros(size, 1))[:, 0]


def train_on(rewards_for, iterations, config, lr=0.02):
    """`rewards_for` maps the actions [games, 2 seats] to rewards of the same shape."""
    torch.manual_seed(0)
    model, rng, history = Table(), np.random.default_rng(0), []
    optimizer = ppo.make_optimizer(model)
    set_learning_rate(optimizer, lr)
    for _ in range(iterations):
        log_probs = model.logits.detach().log_softmax(0)
        actions = torch.multinomial(log_probs.exp(), 256, replacement=True).numpy()
        rewards = rewards_for(actions.reshape(-1, 2)).ravel()
        value = model.value_head.bias.detach().numpy().copy()
        episodes = [
            episode(value, reward, np.array([action]), log_probs.numpy()[[action]])
            for action, reward in zip(actions, rewards, strict=True)
        ]
        statistics = ppo.update(
            model, optimizer, ppo.experience_from(episodes, config), config, 2, rng
        )
        history.append(model.logits.detach().softmax(0))
    return torch.stack(history), statistics


def test_ppo_solves_a_bandit():
    history, _ = train_on(lambda actions: np.array([-0.5, 1.0, 0.3])[actions], 30, Config())
    assert history[-1, 1] > 0.95


def test_ppo_stays_near_uniform_at_rock_paper_scissors():
    def rewards(actions):
        return np.array([0.0, 1.0, -1.0])[(actions - actions[:, ::-1]) % 3]

    history, _ = train_on(rewards, 150, Config(entropy_coef=0.2, ppo_epochs=1), lr=0.005)
    assert (history - 1 / 3).abs().max() < 0.15


def test_target_kl_stops_an_update_early():
    def steps(target_kl):
        config = Config(target_kl=target_kl, ppo_epochs=5)
        return train_on(lambda actions: actions - 1.0, 1, config)[1]["optimizer_steps"]

    assert (steps(1e-6), steps(1)) == (1, 10)


def test_a_non_finite_loss_changes_no_weight():
    model, config = Table(), Config(target_kl=10)
    experience = ppo.experience_from([episode(VALUES, float("nan"))], config)
    with pytest.raises(FloatingPointError):
        ppo.update(
            model, ppo.make_optimizer(model), experience, config, 1, np.random.default_rng(0)
        )
    assert all(parameter.isfinite().all() for parameter in model.parameters())


def test_harder_opponents_are_drawn_more_often():
    assert opponent_weights(np.array([0.5, 1.0])) == pytest.approx([0.27 / 0.29, 0.02 / 0.29])
    pool, rng = Pool(seeds=["hard", "easy"]), np.random.default_rng(0)
    pool.record("hard", [0] * 50)
    pool.record("easy", [1] * 50)
    assert 450 < [pool.draw(rng) for _ in range(500)].count("hard") < 500


def test_the_pool_is_bounded_and_keeps_its_seeds_and_newest():
    pool = Pool(seeds=["seed"], snapshots=["tough", "beaten"], scores={"seed": 1, "beaten": 0.9})
    pool.add_snapshot("new", capacity=2)
    assert pool.members == ["seed", "tough", "new"]


def test_schedules_follow_episodes_then_time_then_the_horizon():
    config = Config(lr=1, min_lr=0)
    assert Schedule(Config(lr=1, min_lr=0, num_episodes=10), 100).learning_rate(5, 90) == 0.5
    assert Schedule(config, 100).learning_rate(5, 75) == 0.25
    assert Schedule(config, None).learning_rate(1000, 75) == 0.5
    assert Schedule(config, None).learning_rate(9000, 75) == 0


@pytest.mark.parametrize(("episodes", "warm"), [(3, 0), (4, 1), (8, 2), (100, 5)])
def test_warm_up_takes_at_most_a_quarter(episodes, warm):
    schedule = Schedule(Config(num_episodes=episodes, warmup_episodes=5), None)
    assert sum(schedule.is_warming_up(episode, 0) for episode in range(episodes)) == warm
