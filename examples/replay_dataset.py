"""Measures how often `pretrained` agrees with recorded play, and writes the decisions as Parquet.

uv run vgc-rl replay-gen -n 100 --teacher fuzzy_heuristic
uv run --extra parquet python examples/replay_dataset.py replays/fuzzy_heuristic
"""

import sys

import torch
from torch.utils.data import DataLoader

import vgc_rl


@torch.no_grad()
def main(folder: str) -> None:
    decisions, network = vgc_rl.ReplayDataset(folder), vgc_rl.load_agent("pretrained").network
    agreed = 0
    for batch in DataLoader(decisions, batch_size=256):
        logits = network.act(batch).logits
        agreed += int(batch["fits"].flatten(1).gather(1, logits.argmax(1, keepdim=True)).sum())
    print(f"pretrained's first choice fits {agreed:,} of {len(decisions):,} decisions.")
    decisions.to_parquet("decisions.parquet")


if __name__ == "__main__":
    main(sys.argv[1])
