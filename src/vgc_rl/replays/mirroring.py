"""The same decision with a side's two slots exchanged, which is another example for free."""

import numpy as np

from vgc_rl.battle.choices import MAX_OPTIONS, legal_choices
from vgc_rl.encoder import columns
from vgc_rl.encoder.observations import Arrays

_SECOND_SLOT = columns.OPTION.index("second_slot")
_PREVIEW = columns.FIELD.index("preview")
_FOES_EXCHANGED = [
    columns.OPTION.index(name[:-1] + {"0": "1", "1": "0"}[name[-1]] if name[-1] in "01" else name)
    for name in columns.OPTION
]
_LEADS = [
    option.members
    for option in legal_choices({"teamPreview": True, "side": {"pokemon": range(6)}}).slots[0]
]
_LEADS_EXCHANGED = [_LEADS.index(members[::-1]) for members in _LEADS]


def mirror_at_random(examples: Arrays, rng: np.random.Generator) -> None:
    """In place, and each side in half of them. The labels are `fits`."""
    ours, theirs = rng.random((2, len(examples["fits"]))) < 0.5
    is_preview = examples["field"][:, _PREVIEW] != 0
    exchange_our_slots(examples, np.flatnonzero(ours & ~is_preview))
    exchange_their_slots(examples, np.flatnonzero(theirs & ~is_preview))
    has_six = examples["legal"][:, -1].any(1)
    rows = np.flatnonzero(ours & is_preview & has_six)
    examples["fits"][rows] = examples["fits"][rows][:, _LEADS_EXCHANGED]


def exchange_our_slots(examples: Arrays, rows: np.ndarray) -> None:
    for name in ("options", "option_ids"):
        examples[name][rows] = np.roll(examples[name][rows], MAX_OPTIONS, axis=1)
    for name in ("legal", "fits"):
        examples[name][rows] = examples[name][rows].swapaxes(1, 2)
    examples["options"][rows, :MAX_OPTIONS, _SECOND_SLOT] = 0
    examples["options"][rows, MAX_OPTIONS:, _SECOND_SLOT] = examples["legal"][rows].any(1)
    examples["active"][rows] = examples["active"][rows][:, [1, 0, 2, 3]]


def exchange_their_slots(examples: Arrays, rows: np.ndarray) -> None:
    examples["options"][rows] = examples["options"][rows][..., _FOES_EXCHANGED]
    examples["active"][rows] = examples["active"][rows][:, [0, 1, 3, 2]]
