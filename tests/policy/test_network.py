"""The network and the learner, on decisions from real battles."""

import copy

import numpy as np
import pytest
import torch
from support import matches

from vgc_rl.actor_critic import Evaluation
from vgc_rl.agents.inference import sample
from vgc_rl.agents.roster import Link, NeuralSpec
from vgc_rl.config import Config
from vgc_rl.encoder import columns
from vgc_rl.learning import cloning, ppo
from vgc_rl.learning.batches import select
from vgc_rl.learning.experience import experience_from
from vgc_rl.policy.architecture import PLANNING, RELATIONAL, Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.policy.shortlist import Shortlist, answer
from vgc_rl.replays.examples import SURPRISE_STD, examples_in
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.training.networks import with_turn_head

CONFIG = Config(ppo_epochs=1)


def new_network(dex, seed=0, name=PLANNING):
    torch.manual_seed(seed)
    network = build_network(dex, Architecture(32, 1, name))
    if name == PLANNING:
        network.turn_head.outcome_out.reset_parameters()  # Or it would have no say.
    return network


def play(showdown, teams, network, opponent="learner", max_turns=100, battles=4):
    agents = {
        "learner": NeuralSpec(Checkpoint.of(network).to_bytes(), greedy=False),
        "frozen": NeuralSpec(Checkpoint.of(new_network(network.dex, 1)).to_bytes(), greedy=False),
    }
    job = PlayJob(
        matches(teams, ("learner", opponent), battles),
        agents,
        3,
        max_turns,
        "trajectories",
        "learner",
    )
    outcomes = job.run(showdown, Link()).outcomes
    assert not any(outcome.error for outcome in outcomes)
    return outcomes


@pytest.fixture
def network(dex):
    return new_network(dex)


@pytest.fixture(scope="module")
def outcomes(showdown, dex, teams):
    return play(showdown, teams, new_network(dex))


@pytest.fixture
def experience(outcomes):
    return select(experience_from([t for o in outcomes for t in o.trajectories], CONFIG))


@pytest.fixture
def batch(experience):
    return {name: torch.from_numpy(array) for name, array in experience.items()}


def update(network, experience, minibatches=1, **options):
    optimizer, rng = ppo.make_optimizer(network, CONFIG), np.random.default_rng(0)
    return ppo.update(network, optimizer, experience, CONFIG, minibatches, rng, **options)


def test_before_the_first_step_the_ratio_is_one(network, batch):
    log_probs = network.evaluate_actions(batch, CONFIG).log_probs
    assert (log_probs - batch["log_prob"]).exp().detach() == pytest.approx(1, abs=1e-4)


def test_illegal_pairs_get_no_probability_and_no_gradient(network, batch):
    logits, _ = network(batch)
    logits.retain_grad()
    log_probs, legal = logits.log_softmax(1), batch["legal"].flatten(1)
    evaluation = Evaluation.of(logits, batch["action"], logits[:, 0], {})
    (evaluation.entropy + evaluation.log_probs).sum().backward()
    assert (log_probs.exp() * legal).sum(1).detach() == pytest.approx(1, abs=1e-5)
    assert not log_probs.exp()[~legal].any()
    assert not logits.grad[~legal].any() and logits.grad[legal].any()


def test_a_forced_move_has_zero_entropy(network, batch):
    only = torch.zeros_like(batch["legal"]).flatten(1).scatter(1, batch["action"][:, None], True)
    forced = batch | {"legal": only.view_as(batch["legal"])}
    assert not network.evaluate_actions(forced, CONFIG).entropy.any()


def test_a_batch_of_one_stays_finite(network, experience):
    statistics = update(network, {name: array[:1] for name, array in experience.items()}, 4)
    assert statistics["optimizer_steps"] == 1
    assert all(parameter.isfinite().all() for parameter in network.parameters())


def test_warm_up_leaves_the_policy_as_it_was(network, experience, batch):
    logits, values = network(batch)
    update(network, experience, 4, value_only=True)
    assert torch.equal(network(batch)[0], logits) and not torch.equal(network(batch)[1], values)
    update(network, experience)
    assert not torch.equal(network(batch)[0], logits)


def test_both_seats_of_self_play_are_kept_with_opposite_rewards(outcomes):
    for outcome in outcomes:
        first, second = outcome.trajectories
        assert (
            first.rewards.sum()
            == first.rewards[-1]
            == -second.rewards[-1]
            == (1 if outcome.winner == 0 else -1)
        )
        assert first.next_value == second.next_value == 0


def test_every_kept_decision_had_an_alternative_and_was_legal(batch):
    legal = batch["legal"].flatten(1)
    assert (legal.sum(1) >= 2).all() and legal.gather(1, batch["action"][:, None]).all()


def test_a_frozen_opponent_is_not_trained_on(showdown, teams, network):
    for outcome in play(showdown, teams, network, "frozen", battles=2):
        [trajectory] = outcome.trajectories
        observations = {n: torch.from_numpy(a) for n, a in select(trajectory.observations).items()}
        assert network(observations)[1].detach() == pytest.approx(trajectory.values, abs=1e-5)


def test_a_battle_cut_short_is_no_result_and_bootstraps(showdown, teams, network, outcomes):
    [cut] = play(showdown, teams, network, max_turns=2, battles=1)
    assert not cut.ended and cut.winner is None
    for short, whole in zip(cut.trajectories, outcomes[0].trajectories, strict=True):
        assert not short.rewards.any()
        assert short.next_value == pytest.approx(whole.baselines[len(short.values)], abs=1e-5)


def foreseen(trajectory):
    return trajectory.values + SURPRISE_STD * trajectory.observations["foresight"]


def test_self_play_baselines_join_both_seats_views_of_each_turn(outcomes):
    def at_turns(trajectory, column):
        is_turn = trajectory.observations["replies"].reshape(len(column), -1).any(1)
        return dict(zip(trajectory.turns[:-1][is_turn], column[is_turn], strict=True))

    for outcome in outcomes:
        first, second = (at_turns(t, foreseen(t)) for t in outcome.trajectories)
        # A side whose move Showdown refuses, as for a hidden trap, chooses again on its own.
        chosen_again = sum(None in pair and "move" in str(pair) for pair in outcome.answers)
        for sign, each, own in zip((1, -1), outcome.trajectories, (first, second), strict=True):
            assert each.observations["foresight"].any()
            baselines = at_turns(each, each.baselines)
            alone = {turn for turn in own if baselines[turn] == pytest.approx(own[turn], abs=1e-6)}
            assert len(alone & first.keys() & second.keys()) <= chosen_again
            for turn in {1, *first.keys() & second.keys()} - alone:
                assert baselines[turn] == pytest.approx(
                    sign * (first[turn] - second[turn]) / 2, abs=1e-6
                )


def test_another_agents_values_are_no_part_of_a_baseline(showdown, teams, network):
    [outcome] = play(showdown, teams, network, "frozen", battles=1)
    [trajectory] = outcome.trajectories
    assert trajectory.baselines == pytest.approx(foreseen(trajectory), abs=1e-6)


def test_foresight_is_the_score_that_both_sides_choices_lead_to():
    table = np.array([[[1, -1], [3, 0]]], np.float32)
    even = Shortlist(np.array([[0, 1]]), np.zeros((1, 2), np.float32), np.array([[0, 1]]))
    by_trust = {(0, 0): 0.75, (50, 0): 1.5, (0, 50): -0.5, (50, 50): 0}
    for trust, expected in by_trust.items():
        found = answer(table, even, even, np.array(trust, np.float32))
        assert found.expected == pytest.approx([expected], abs=1e-5)


def test_sampling_follows_the_probabilities_to_the_very_ends():
    log_probs = torch.tensor([0, 0.25, 0, 0.75, 0]).log().expand(4, 5)
    assert sample(log_probs, np.array([0, 0.24, 0.26, 1 - 1e-12])).tolist() == [1, 1, 3, 3]


def test_a_new_turn_head_changes_no_output(dex, batch):
    clone = new_network(dex, name=RELATIONAL)
    grown = with_turn_head(clone, CONFIG)
    assert grown.architecture.name == PLANNING
    assert all(map(torch.equal, clone(batch), grown(batch)))


def test_what_the_outcome_scorer_learns_is_kept_out_of_the_ratio(network, experience, batch):
    before = network(batch)[0]
    with torch.no_grad():
        network.turn_head.outcome_out.weight *= -5
    assert not torch.allclose(network(batch)[0], before, atol=0.1)
    assert update(network, experience)["policy_kl"] == pytest.approx(0, abs=1e-6)


def test_kl_counts_the_movement_of_the_turn_head(network, experience, batch):
    config, rng = Config(ppo_epochs=3), np.random.default_rng(0)
    optimizer = ppo.make_optimizer(network, config)
    for group in optimizer.groups:
        group["lr"] *= network.turn_head.log_trust in group["part"].parameters
    before = network(batch)[0].log_softmax(1)
    kl = ppo.update(network, optimizer, experience, config, 1, rng)["kl"]
    moved = (before.exp() * (before - network(batch)[0].log_softmax(1))).sum(1).mean().item()
    assert moved > 0.01 and kl == pytest.approx(moved, rel=0.01)


def test_the_turn_head_acts_on_moves_alone(network, batch):
    is_turn = batch["replies"].flatten(1).any(1)
    before = network(batch)[0].softmax(1)
    torch.nn.init.zeros_(network.turn_head.outcome_out.weight)
    moved = (network(batch)[0].softmax(1) - before).abs().amax(1)
    assert (~is_turn).any() and not moved[~is_turn].any()
    assert moved[is_turn].mean() > 1e-3


def test_the_turn_head_learns_from_the_foes_choices_and_the_surprises(network, experience):
    config = Config(ppo_epochs=60, target_kl=None)
    optimizer, rng = ppo.make_optimizer(network, config), np.random.default_rng(0)
    before = update(copy.deepcopy(network), experience)
    ppo.update(network, optimizer, experience, config, 1, rng)
    after = update(network, experience)
    assert after["reply_loss"] < before["reply_loss"] / 2
    assert after["outcome_loss"] < before["outcome_loss"] / 2


def test_the_default_weight_on_blunders_steers_away_from_them(network, experience):
    """As in a decided battle, where no choice has any advantage."""
    experience["advantage"][:] = 0

    def blunders_after(config):
        trained, rng = copy.deepcopy(network), np.random.default_rng(0)
        ppo.update(trained, ppo.make_optimizer(trained, config), experience, config, 1, rng)
        return update(trained, experience)["blunders"]

    config = Config(ppo_epochs=100, target_kl=None)
    without = blunders_after(config.model_copy(update={"blunder_coef": 0}))
    assert 0 < blunders_after(config) < without / 2


def test_every_parameter_is_in_one_group(network):
    groups = [group.parameters for group in network.parameter_groups()]
    assert sum(map(len, groups)) == len(set().union(*groups)) == len(list(network.parameters()))


def test_cloning_overfits_a_tiny_set(showdown, dex, teams):
    name, network = "fuzzy_heuristic", new_network(dex, name=RELATIONAL)
    job = PlayJob(matches(teams, (name, name), 2), {name: name}, 2, 100, "replays", name)
    replays = [outcome.replay for outcome in job.run(showdown, Link()).outcomes]
    data = examples_in(replays, dex, architecture=network.architecture)
    is_turn = data["field"][:, columns.FIELD.index("preview")] == 0  # Lineups come in twins.
    data = {name: column[is_turn] for name, column in data.items()}
    before = cloning.measure(copy.deepcopy(network), [lambda: data])
    config = Config(clone_epochs=150)
    list(cloning.clone(network, [lambda: data], before.examples, config, np.random.default_rng(0)))
    after = cloning.measure(network, [lambda: data])
    assert before.accuracy < 0.5 and after.accuracy > 0.95 and after.value_error < 0.05
