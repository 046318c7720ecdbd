"""Central inference: one thread answers the observations of all the workers, in batches."""

import itertools
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import Future
from typing import NamedTuple, Self

import torch

from vgc_rl.agents.inference import predict_together, select_actions
from vgc_rl.agents.neural import InferenceRequest, InferenceResponse
from vgc_rl.agents.roster import CentralSpec, NeuralSpec
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.showdown.dex import Dex


class _Waiting(NamedTuple):
    network: PolicyNetwork
    request: InferenceRequest
    response: Future[InferenceResponse]

    @property
    def rows(self) -> int:
        return len(self.request.observations["legal"])


class CentralInference:
    def __init__(
        self, dex: Dex, device: torch.device, least_rows: int, wait: float, workers: int
    ) -> None:
        self._dex, self._device = dex, device
        self._least_rows, self._wait, self._workers = least_rows, wait, workers
        self._keys: dict[bytes, int] = {}
        self._networks: dict[int, PolicyNetwork] = {}
        self._users: defaultdict[int, int] = defaultdict(int)
        self._numbers = itertools.count()
        self._inbox: queue.SimpleQueue[_Waiting | None] = queue.SimpleQueue()
        self.passes = self.rows = 0
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def host(self, spec: NeuralSpec) -> CentralSpec:
        """Keeps the network loaded until a matching `release`, and returns the spec for workers."""
        if spec.checkpoint not in self._keys:
            key = self._keys[spec.checkpoint] = next(self._numbers)
            network = Checkpoint.from_bytes(spec.checkpoint).network(self._dex)
            self._networks[key] = network.to(self._device).freeze()
        key = self._keys[spec.checkpoint]
        self._users[key] += 1
        return CentralSpec(key, self._networks[key].architecture, spec.greedy, spec.teaches)

    def release(self, specs: Iterable[CentralSpec]) -> None:
        for spec in specs:
            self._users[spec.key] -= 1
            if not self._users[spec.key]:
                del self._users[spec.key], self._networks[spec.key]
        self._keys = {data: key for data, key in self._keys.items() if key in self._networks}

    def ask(self, key: int, request: InferenceRequest) -> InferenceResponse:
        waiting = _Waiting(self._networks[key], request, Future())
        self._inbox.put(waiting)
        return waiting.response.result()

    def _serve(self) -> None:
        while first := self._inbox.get():
            by_network = defaultdict(list)
            for waiting in self._gather(first):
                by_network[waiting.network].append(waiting)
            for network, group in by_network.items():
                try:
                    self._answer(network, group)
                except Exception as error:
                    for waiting in group:
                        waiting.response.set_exception(error)

    def _gather(self, first: _Waiting) -> list[_Waiting]:
        """Batches requests until there are enough rows, time is up, or every worker is waiting.

        A worker sends one request at a time, so once all of them wait, no more can arrive.
        """
        batch, deadline = [first], time.monotonic() + self._wait
        while len(batch) < self._workers and sum(w.rows for w in batch) < self._least_rows:
            try:
                waiting = self._inbox.get(timeout=max(0.0, deadline - time.monotonic()))
            except queue.Empty:
                break
            if waiting is None:
                self._inbox.put(None)
                break
            batch.append(waiting)
        return batch

    def _answer(self, network: PolicyNetwork, group: list[_Waiting]) -> None:
        predictions = predict_together(network, [each.request.observations for each in group])
        self.passes, self.rows = self.passes + 1, self.rows + sum(each.rows for each in group)
        responses = [
            select_actions(prediction, waiting.request)
            for waiting, prediction in zip(group, predictions, strict=True)
        ]
        for waiting, response in zip(group, responses, strict=True):
            waiting.response.set_result(response)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._inbox.put(None)
        self._thread.join()
