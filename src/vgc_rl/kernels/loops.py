"""The compiled loops behind the network's operations, forwards and backwards."""

import math

import numpy as np

from vgc_rl.kernels import Floats, Indices, kernel

_ZERO = np.float32(0)


@kernel
def relu(values: Floats) -> None:
    for row in range(len(values)):
        for column in range(values.shape[1]):
            values[row, column] = _ZERO if values[row, column] < 0 else values[row, column]


@kernel
def pass_back_bias(gradient: Floats, outputs: Floats, floor: np.float32, of_bias: Floats) -> None:
    """Backpropagates `gradient` in place through a ReLU (if `floor` is 0) and adds to `of_bias`."""
    for row in range(len(gradient)):
        for column in range(len(of_bias)):
            passed = gradient[row, column] if outputs[row, column] > floor else _ZERO
            gradient[row, column] = passed
            of_bias[column] += passed


@kernel
def add_rows(
    total: Floats, targets: Indices, table: Floats, sources: Indices, weights: Floats
) -> None:
    """Adds `table[sources] * weights` to `total[targets]`.

    Empty `targets` or `sources` mean every row in order. Empty `weights` mean weights of 1.
    """
    for n in range(max(len(targets), len(sources)) or min(len(total), len(table))):
        target, source = targets[n] if len(targets) else n, sources[n] if len(sources) else n
        if not (0 <= target < len(total) and 0 <= source < len(table)):
            raise IndexError("An id or index in an observation is out of range.")
        weight = weights[n] if len(weights) else np.float32(1)
        if weight:
            for column in range(table.shape[1]):
                total[target, column] += weight * table[source, column]


@kernel
def normalise(
    inputs: Floats, gain: Floats, bias: Floats, epsilon: float, outputs: Floats, moments: Floats
) -> None:
    """Layer normalisation. `moments` receives each row's mean and inverse standard deviation."""
    width = len(gain)
    for row in range(len(inputs)):
        mean = squares = _ZERO
        for n in range(width):
            mean += inputs[row, n]
        mean = np.float32(mean / width)
        for n in range(width):
            squares += (inputs[row, n] - mean) * (inputs[row, n] - mean)
        scale = np.float32(1 / math.sqrt(squares / width + epsilon))
        for n in range(width):
            outputs[row, n] = (inputs[row, n] - mean) * scale * gain[n] + bias[n]
        moments[row, 0], moments[row, 1] = mean, scale


@kernel
def pass_back_norm(
    gradient: Floats,
    inputs: Floats,
    gain: Floats,
    moments: Floats,
    of_gain: Floats,
    of_bias: Floats,
) -> None:
    """Layer normalisation's backward pass. `gradient` is overwritten with the inputs' gradient."""
    width = len(gain)
    for row in range(len(inputs)):
        mean, scale, shift, stretch = moments[row, 0], moments[row, 1], _ZERO, _ZERO
        for n in range(width):
            scaled = gradient[row, n] * (inputs[row, n] - mean) * scale
            shift += gradient[row, n] * gain[n]
            stretch += scaled * gain[n]
            of_gain[n] += scaled
            of_bias[n] += gradient[row, n]
        shift, stretch = np.float32(shift / width), np.float32(stretch * scale / width)
        for n in range(width):
            along = (inputs[row, n] - mean) * stretch
            gradient[row, n] = (gradient[row, n] * gain[n] - shift - along) * scale


@kernel
def compare_tokens(
    dots: Floats, left: Floats, left_part: int, right: Floats, right_part: int, counts: Indices
) -> None:
    """Fills `dots` [tokens, heads, keys] with the dot products among each decision's tokens.

    `left` and `right` are [tokens, parts, heads, size].
    """
    start = 0
    for count in counts:
        for token in range(start, start + count):
            for key in range(count):
                for head in range(left.shape[2]):
                    dot, other = _ZERO, start + key
                    for n in range(left.shape[3]):
                        dot += left[token, left_part, head, n] * right[other, right_part, head, n]
                    dots[token, head, key] = dot
        start += count


@kernel
def softmax_over_tokens(dots: Floats, scale: np.float32, counts: Indices) -> None:
    start = 0
    for count in counts:
        for token in range(start, start + count):
            for head in range(dots.shape[1]):
                most, total = dots[token, head, 0], _ZERO
                for key in range(count):
                    most = max(most, dots[token, head, key])
                for key in range(count):
                    dots[token, head, key] = math.exp((dots[token, head, key] - most) * scale)
                    total += dots[token, head, key]
                for key in range(count):
                    dots[token, head, key] /= total
        start += count


@kernel
def mix_tokens(
    mixed: Floats,
    mixed_part: int,
    weights: Floats,
    values: Floats,
    part: int,
    counts: Indices,
    is_transposed: bool,
) -> None:
    """Adds the weighted values to `mixed`. `weights` is shaped like `dots` in `compare_tokens`."""
    start = 0
    for count in counts:
        for key in range(count):
            for token in range(start, start + count):
                into, source = (start + key, token) if is_transposed else (token, start + key)
                for head in range(values.shape[2]):
                    weight = weights[token, head, key]
                    for n in range(values.shape[3]):
                        mixed[into, mixed_part, head, n] += weight * values[source, part, head, n]
        start += count


@kernel
def score_pairs(
    scores: Floats, outputs: Floats, first: Indices, second: Indices, rank: int, weights: Floats
) -> None:
    size = outputs.shape[1] // 2
    for pair in range(len(first)):
        one, other = first[pair], second[pair]
        score = outputs[one, 0] + outputs[other, 0]
        for n in range(size if weights[pair] else rank):
            term = outputs[one, 1 + n] * outputs[other, 1 + size + n]
            term += outputs[one, 1 + size + n] * outputs[other, 1 + n]
            score += term if n < rank else term * weights[pair]
        scores[pair, 0] = score


@kernel
def pass_back_pairs(
    gradient: Floats,
    of_outputs: Floats,
    outputs: Floats,
    first: Indices,
    second: Indices,
    rank: int,
    weights: Floats,
) -> None:
    size = outputs.shape[1] // 2
    for pair in range(len(first)):
        for one, other in ((first[pair], second[pair]), (second[pair], first[pair])):
            of_outputs[one, 0] += gradient[pair, 0]
            for n in range(size if weights[pair] else rank):
                factor = gradient[pair, 0] if n < rank else gradient[pair, 0] * weights[pair]
                of_outputs[one, 1 + n] += factor * outputs[other, 1 + size + n]
                of_outputs[one, 1 + size + n] += factor * outputs[other, 1 + n]
