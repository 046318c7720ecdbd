"""Devices, central inference and overlap. The GPU's tests run wherever there is one."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from support import DATA, configure, curves, matches

from vgc_rl.agents.inference import predict, respond
from vgc_rl.agents.neural import InferenceRequest
from vgc_rl.agents.roster import NeuralSpec
from vgc_rl.config import Config
from vgc_rl.encoder.replies import OTHER
from vgc_rl.errors import UserError
from vgc_rl.learning.batches import as_batch, select
from vgc_rl.learning.cloning import cloning_loss
from vgc_rl.learning.hardware import CPU, Hardware, require_device
from vgc_rl.policy.architecture import PLANNING, Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.replays.examples import examples_in
from vgc_rl.replays.shards import read_replays
from vgc_rl.rollout.central import CentralInference
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.context import open_context
from vgc_rl.training import seed_pool, train_loop
from vgc_rl.training.learner import Learner
from vgc_rl.training.rivals import Rivals
from vgc_rl.training.run_state import resume_or_start
from vgc_rl.training.self_play import Collector

CHECKPOINT = Path("checkpoints/ppo_checkpoint.pt")
PRESENT = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
GPUS = [
    pytest.param(name, marks=pytest.mark.skipif(not is_present, reason=f"no {name} device"))
    for name, is_present in PRESENT.items()
]


@pytest.fixture(scope="module")
def examples(dex):
    replays = read_replays(DATA / "v1/replays/fuzzy_heuristic/000001.jsonl.gz")
    return examples_in(replays, dex, Architecture(16, 1))


@pytest.fixture
def network(dex):
    return Checkpoint.load(DATA / "v2" / "checkpoint.pt").network(dex)


@pytest.fixture(scope="module")
def planner(dex):
    """A network with a turn head, and decisions as it reads them."""
    torch.manual_seed(0)
    network = build_network(dex, Architecture(16, 1, PLANNING))
    network.turn_head.outcome_out.reset_parameters()  # Or it would have no say.
    replays = read_replays(DATA / "v1/replays/fuzzy_heuristic/000001.jsonl.gz")
    return network, examples_in(replays, dex, architecture=network.architecture)


def test_an_absent_device_is_an_error_and_auto_finds_what_there_is(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    for name in PRESENT:
        with pytest.raises(UserError, match=f"device={name}, but torch"):
            Hardware.set_up(Config(device=name))
    assert Hardware.set_up(Config(device="auto", n_jobs=1)) == CPU
    with pytest.raises(UserError, match="worker_device=cuda, but torch"):
        require_device("worker_device", "cuda")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert Hardware.set_up(Config(device="auto")).device.type == "mps"


def test_a_device_that_is_found_but_cannot_compute_is_passed_over(monkeypatch):
    def ones(size, device):
        if device != "cpu":
            raise RuntimeError("no kernel image is available\nmore")
        return torch.zeros(size)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert Hardware.set_up(Config(device="auto", n_jobs=1)) == CPU
    with pytest.raises(UserError, match=r"cannot run on it \(no kernel image is available\)"):
        Hardware.set_up(Config(device="cuda"))


@pytest.mark.skipif(not PRESENT["cuda"], reason="no cuda device")
def test_workers_on_a_gpu_choose_as_on_the_cpu(context, network, teams):
    agents = {"it": NeuralSpec(Checkpoint.of(network).to_bytes(), greedy=False)}
    job = PlayJob(matches(teams, ("it", "it"), 4), agents, 4, 3)
    with open_context(context.config.model_copy(update={"worker_device": "cuda"})) as moved:
        [there], [here] = (list(each.dispatcher.play([job])) for each in (moved, context))
    assert [o.answers for o in there.completed] == [o.answers for o in here.outcomes]


@pytest.mark.parametrize("device", ["cpu", *GPUS])
@pytest.mark.parametrize("label", ["action", "fits", "chances"])
def test_a_device_finds_the_gradients_that_the_compiled_loops_do(device, label, planner):
    network, examples = planner
    batch = as_batch(examples)
    legal, outcome = batch["legal"].flatten(1), batch["outcome"]
    batch |= {"reply": torch.full((len(legal), 2), OTHER), "surprise": outcome}
    batch |= {
        "action": {},
        "fits": {"fits": legal & (legal.cumsum(1) < 3), "weight": torch.ones_like(outcome)},
        "chances": {"chances": legal / legal.sum(1, True), "value": outcome},
    }[label]
    moved = Checkpoint.of(network).network(network.dex).to(device)
    moved.uses_kernels = False
    here, there = (
        torch.autograd.grad(
            cloning_loss(each, Config(), batch)["loss"],
            list(each.parameters()),
            materialize_grads=True,
        )
        for each in (network, moved)
    )
    torch.testing.assert_close(there, here, atol=1e-4, rtol=1e-3, check_device=False)


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_mixed_precision_stays_near_what_the_workers_compute(device, network, examples):
    exact = predict(network, examples)[0]
    hardware = Hardware.set_up(Config(device=device, mixed_precision=True))
    with hardware.precision():
        logits, values = network.to(device)(as_batch(examples))
    assert logits.dtype == values.dtype == torch.float32
    error = (logits.log_softmax(1).cpu() - exact)[examples["legal"].reshape(len(exact), -1)]
    assert 0 < error.abs().max() < 0.1


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_a_run_moves_to_a_device_with_central_inference_and_back(device, context):
    there = {"device": device, "central_inference": True, "num_episodes": 3, "clone_epochs": 3}
    there |= {"compile": device == "cuda", "mixed_precision": device != "mps"}
    with open_context(context.config.model_copy(update=there)) as moved:
        train_loop.train(moved)
        seed_pool.seed_pool(moved)
    stored = torch.load(CHECKPOINT, weights_only=True)
    tensors = [*stored["weights"].values(), *stored["training"]["adam"]["exp_avg"].values()]
    assert {tensor.device.type for tensor in tensors} == {"cpu"}
    configure(context, num_episodes=4)
    train_loop.train(context)
    logged = curves("runs/ppo_training")
    assert [step for step, _ in logged["train/kl"]] == [3, 4]
    assert logged["speed/inference_batch"][0][1] > 1 and moved.dispatcher.failures.count == 0


@pytest.mark.parametrize(
    ("least_rows", "wait", "workers", "passes"),
    [(10, 60, 9, 1), (999, 60, 2, 1), (5, 60, 9, 2), (999, 0.01, 9, None)],
)
def test_central_inference_waits_for_enough_and_answers_each_its_own(
    planner, least_rows, wait, workers, passes
):
    network, examples = planner
    spec = NeuralSpec(Checkpoint.of(network).to_bytes(), greedy=False)
    requests = [
        InferenceRequest({name: column[rows] for name, column in examples.items()}, draws)
        for rows, draws in ((slice(5), np.linspace(0, 0.9, 5)), (slice(5, 10), None))
    ]
    with (
        CentralInference(network.dex, CPU.device, least_rows, wait, workers) as central,
        ThreadPoolExecutor() as threads,
    ):
        hosted = central.host(spec)
        answers = list(threads.map(lambda request: central.ask(hosted.key, request), requests))
        central.release([hosted])
        assert central.host(spec).key != hosted.key
    assert central.rows == 10 and passes in (None, central.passes)
    for found, request in zip(answers, requests, strict=True):
        *parts, notes, _ = respond(network, request)
        assert np.allclose(found[:3], parts, atol=1e-5)
        assert notes["gains"].any() and np.allclose(found.notes["gains"], notes["gains"], atol=1e-5)


@pytest.mark.parametrize(("overlap", "actors"), [(False, [0, 1, 2, 3]), (True, [0, 0, 1, 2])])
def test_each_ratio_is_taken_against_the_version_that_acted(context, monkeypatch, overlap, actors):
    versions, acted, update = [], [], Learner.update

    def watched(self, collection, *arguments):
        versions.append(Checkpoint.of(self._network).network(context.dex))
        played = collection.trajectories[0]
        for number, version in enumerate(versions):
            log_probs = predict(version, select(played.observations))[0].numpy()
            if np.allclose(
                log_probs[range(len(log_probs)), played.actions], played.log_probs, atol=1e-5
            ):
                acted.append(number)
        return update(self, collection, *arguments)

    monkeypatch.setattr(Learner, "update", watched)
    configure(
        context,
        overlap=overlap,
        num_episodes=6,
        target_kl=None,
        min_lr=1,
        pool_size=1,
        snapshot_interval=1,
    )
    train_loop.train(context)
    assert acted == actors


def test_each_workers_battles_come_in_parts_of_falling_size(context):
    configure(context, rollouts_per_episode=300 * context.dispatcher.workers.count)
    state = resume_or_start(context.config, context.dex, torch.device("cpu"))
    rivals = Rivals(context.config, context.teams, state.pool)
    collector = Collector(context.config, context.dispatcher, context.teams, rivals)
    jobs, shares = collector._jobs(b"", 0), list(collector._shares(b"", 0))
    assert [job.battles for job in jobs[:: len(shares)]] == [150, 75, 38, 37]
    assert Counter(m for job in jobs for m in job.matches) == Counter(
        m for share in shares for m in share.matches
    )
    assert all({*job.agents} == {p for m in job.matches for p in m.players} for job in jobs)
