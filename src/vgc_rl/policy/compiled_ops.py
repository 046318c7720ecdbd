"""The network's operations on NumPy arrays, for a CPU and the ReLU activation."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from vgc_rl.config.groups import ATTENTION_HEADS
from vgc_rl.kernels import Floats, Indices, linear, loops
from vgc_rl.kernels.tape import Node, Tape
from vgc_rl.policy.layers import StandardisedLinear
from vgc_rl.policy.ops import Lookup, Ops
from vgc_rl.policy.rows import Pairs, Rows

Layer = nn.Linear | nn.LayerNorm | nn.Embedding
QUERY, KEY, VALUE = range(3)

_FLOORS = {True: np.float32(0), False: linear.NO_FLOOR}
"""The lower bound on an output, keyed by whether ReLU is applied."""
_IN_TURN, _NO_NUMBERS = np.empty(0, np.int64), np.empty(0, np.float32)


class Weights:
    """A network's weights, laid out for the kernels. Valid only until the weights change."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.tensors: list[Tensor] = []
        self.nodes: list[Node] = []
        self.of_layer: dict[nn.Module, tuple[Node, Node | None]] = {}
        self.transposed: dict[nn.Module, Floats] = {}
        for layer in layers:
            weight, bias = self._node(layer.weight), getattr(layer, "bias", None)
            self.of_layer[layer] = weight, None if bias is None else self._node(bias)
            if isinstance(layer, nn.Linear):
                self.transposed[layer] = np.ascontiguousarray(weight.values.T)

    def _node(self, tensor: Tensor) -> Node:
        self.tensors.append(tensor)
        self.nodes.append(Node(tensor.numpy(force=True)))
        return self.nodes[-1]


class CompiledOps(Ops[Node]):
    def __init__(self, weights: Weights) -> None:
        """If gradients are enabled, `weights` must not be shared with another pass."""
        self._weights, self._tape = weights, None
        if torch.is_grad_enabled():
            self._tape = Tape(weights.tensors, weights.nodes)

    def constant(self, values: Floats) -> Node:
        return Node(values, is_constant=True)

    def zeros(self, rows: int, width: int) -> Node:
        return Node(np.zeros((rows, width), np.float32))

    def table(self, embedding: nn.Embedding) -> Node:
        return self._weights.of_layer[embedding][0]

    def linear(self, inputs: Node, layer: nn.Linear, activate: bool = False) -> Node:
        weight, bias = self._weights.of_layer[layer]
        if isinstance(layer, StandardisedLinear):
            inputs = self.constant(layer.standardise(torch.from_numpy(inputs.values)).numpy())
        values, floor = inputs.values, _FLOORS[activate]
        outputs = np.empty((len(values), len(weight.values)), np.float32)
        transposed = self._weights.transposed[layer]
        linear.multiply(outputs, values, transposed, bias.values if bias else _NO_NUMBERS, floor)

        def pass_back(gradient: Floats) -> None:
            if bias or activate:
                of_bias = bias.gradient_so_far() if bias else np.empty(outputs.shape[1], np.float32)
                loops.pass_back_bias(gradient, outputs, floor, of_bias)
            total = weight.gradient_so_far()
            linear.add_weight_gradient(total, gradient, values, np.empty_like(total))
            if not inputs.is_constant:
                of_inputs = np.empty_like(values)
                linear.multiply(of_inputs, gradient, weight.values, _NO_NUMBERS, _FLOORS[False])
                inputs.add_gradient(of_inputs)

        return self._record(Node(outputs), pass_back)

    def normalise(self, inputs: Node, layer: nn.LayerNorm) -> Node:
        gain, bias = self._weights.of_layer[layer]
        assert bias
        outputs = np.empty_like(inputs.values)
        moments = np.empty((len(outputs), 2), np.float32)
        loops.normalise(inputs.values, gain.values, bias.values, layer.eps, outputs, moments)

        def pass_back(gradient: Floats) -> None:
            of_weights = gain.gradient_so_far(), bias.gradient_so_far()
            loops.pass_back_norm(gradient, inputs.values, gain.values, moments, *of_weights)
            inputs.add_gradient(gradient)

        return self._record(Node(outputs), pass_back)

    def add(self, base: Node, *lookups: Lookup[Node], activate: bool = False) -> Node:
        links = []
        for table, rows, into, weights in lookups:
            if (rows is None or len(rows)) and (into is None or len(into)):
                rows, into = _IN_TURN if rows is None else rows, _IN_TURN if into is None else into
                weights = _NO_NUMBERS if weights is None else weights
                loops.add_rows(base.values, into, table.values, rows, weights)
                links.append((table, rows, into, weights))
        if activate:
            loops.relu(base.values)

        def pass_back(gradient: Floats) -> None:
            if activate:
                of_bias = np.empty(gradient.shape[1], np.float32)
                loops.pass_back_bias(gradient, base.values, _FLOORS[True], of_bias)
            for table, rows, into, weights in links:
                loops.add_rows(table.gradient_so_far(), rows, gradient, into, weights)

        return self._record(base, pass_back)

    def take(self, table: Node, rows: Indices) -> Node:
        return self.add(self.zeros(len(rows), table.values.shape[1]), Lookup(table, rows))

    def reshape(self, inputs: Node, width: int) -> Node:
        def pass_back(gradient: Floats) -> None:
            inputs.add_gradient(gradient.reshape(inputs.values.shape))

        return self._record(Node(inputs.values.reshape(-1, width)), pass_back)

    def attend(self, projected: Node, tokens: Rows) -> Node:
        parts = projected.values.reshape(len(tokens), 3, ATTENTION_HEADS, -1)
        counts, scale = np.bincount(tokens.decisions), np.float32(parts.shape[3] ** -0.5)
        weights = np.zeros((len(tokens), ATTENTION_HEADS, tokens.mask.shape[1]), np.float32)
        mixed = np.zeros((len(tokens), 1, *parts.shape[2:]), np.float32)
        loops.compare_tokens(weights, parts, QUERY, parts, KEY, counts)
        loops.softmax_over_tokens(weights, scale, counts)
        loops.mix_tokens(mixed, 0, weights, parts, VALUE, counts, False)

        def pass_back(gradient: Floats) -> None:
            of_mixed, of_weights = gradient.reshape(mixed.shape), np.zeros_like(weights)
            of_parts = projected.gradient_so_far().reshape(parts.shape)
            loops.compare_tokens(of_weights, of_mixed, 0, parts, VALUE, counts)
            mean = np.einsum("thk,thk->th", of_weights, weights)[..., None]
            of_dots = (of_weights - mean) * weights * scale
            loops.mix_tokens(of_parts, QUERY, of_dots, parts, KEY, counts, False)
            loops.mix_tokens(of_parts, KEY, of_dots, parts, QUERY, counts, True)
            loops.mix_tokens(of_parts, VALUE, weights, of_mixed, 0, counts, True)

        return self._record(Node(mixed.reshape(len(tokens), -1)), pass_back)

    def score_pairs(
        self, outputs: Node, pairs: Pairs, rank: int, weights: Floats | None = None
    ) -> Node:
        weights = np.zeros(len(pairs), np.float32) if weights is None else weights
        scores = np.empty((len(pairs), 1), np.float32)
        arguments = outputs.values, pairs.first, pairs.second, rank, weights
        loops.score_pairs(scores, *arguments)

        def pass_back(gradient: Floats) -> None:
            loops.pass_back_pairs(gradient, outputs.gradient_so_far(), *arguments)

        return self._record(Node(scores), pass_back)

    def tensor(self, result: Node) -> Tensor:
        return self._tape.tensor(result) if self._tape else torch.from_numpy(result.values)

    def array(self, result: Node) -> Floats:
        return result.values

    def for_loop(self, layer: nn.Linear) -> tuple[Floats, Floats]:
        """Returns the layer's weights as [inputs, outputs], and its bias, which may be empty."""
        bias = self._weights.of_layer[layer][1]
        return self._weights.transposed[layer], bias.values if bias else _NO_NUMBERS

    def _record(self, result: Node, pass_back: Callable[[Floats], None]) -> Node:
        if self._tape:
            self._tape.steps.append((result, pass_back))
        return result
