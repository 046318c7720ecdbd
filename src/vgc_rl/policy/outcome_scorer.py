"""The turn head's scorer as a fused kernel, for play, where a decision has hundreds of outcomes."""

from vgc_rl.kernels import Floats, Indices, inlined, kernel
from vgc_rl.kernels.lanes import LANES, Lanes, load, store, total

OUTCOME_WIDTH = 2 * LANES


@kernel
def score_outcomes(
    scores: Floats,
    outcomes: Floats,
    picks: tuple[Indices, Indices],
    vectors: tuple[Floats, Floats],
    stakes: tuple[Floats, Floats],
    context: Floats,
    weights: tuple[Floats, Floats, Floats],
    inputs: Floats,
) -> None:
    """Fills in `scores` [batch, pairs, replies]. `TurnHead._scores` is the reference version.

    `weights` holds the hidden layer's weights [inputs, outputs], its bias, and the last layer's
    weights. `inputs` [replies, OUTCOME_WIDTH] is scratch space.
    """
    (pairs, replies), (hidden, bias, out) = picks, weights
    for row in range(len(pairs)):
        count = 0
        while count < replies.shape[1] and replies[row, count, 0] >= 0:
            count += 1
        for pair in range(pairs.shape[1]):
            if pairs[row, pair, 0] < 0:
                break
            for reply in range(count):
                for n in (0, LANES):
                    sums = load(context, (row, n))
                    for slot in range(2):
                        where = row, pair, slot, reply
                        sums += _effect(
                            outcomes, where, vectors[0], stakes[0], pairs[row, pair, slot], n
                        )
                        where = row, pair, 2 + slot, reply
                        sums += _effect(
                            outcomes, where, vectors[1], stakes[1], replies[row, reply, slot], n
                        )
                    store(inputs, (reply, n), max(0, sums))
            for reply in range(count):
                low, high = load(bias, (0,)), load(bias, (LANES,))
                for source in range(OUTCOME_WIDTH):
                    low += inputs[reply, source] * load(hidden, (source, 0))
                    high += inputs[reply, source] * load(hidden, (source, LANES))
                weighted = max(0, low) * load(out, (0,)) + max(0, high) * load(out, (LANES,))
                scores[row, pair, reply] = total(weighted)


@inlined
def _effect(
    outcomes: Floats,
    where: tuple[int, int, int, int],
    vectors: Floats,
    stakes: Floats,
    option: int,
    n: int,
) -> Lanes:
    """Returns one slot's contribution to `LANES` of the scorer's inputs, starting at index `n`."""
    row, pair, slot, reply = where
    effect = load(vectors, (option, n))
    for kind in range(2):
        start = kind * OUTCOME_WIDTH + n
        of_move, of_user = (
            outcomes[row, pair, slot, kind, reply],
            outcomes[row, pair, slot, 2 + kind, reply],
        )
        effect += of_move * load(vectors, (option, OUTCOME_WIDTH + start))
        effect += of_user * load(stakes, (option, start))
    return effect
