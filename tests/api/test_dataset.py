"""Decisions from replays, as a data set and as Parquet."""

import json
import runpy
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import torch
from support import ROOT
from torch.utils.data import DataLoader

import vgc_rl
from vgc_rl import launch
from vgc_rl.agents.seat import Seat
from vgc_rl.coach.duel import save_duel
from vgc_rl.human_games import import_games
from vgc_rl.replays.shards import read_replays
from vgc_rl.rollout.arena import Match


@pytest.fixture
def opened(command, context, monkeypatch):
    """The data sets are encoded by the shared workers."""
    monkeypatch.setattr("vgc_rl.api.opening.open_context", launch.open_context)
    monkeypatch.setattr("vgc_rl.api.opening.config_of", lambda _: context.config)


def test_items_are_the_recorded_decisions_in_order(opened, command):
    command("replay-gen -n 2 --teacher pretrained")
    neural, both = vgc_rl.ReplayDataset("replays/pretrained"), vgc_rl.ReplayDataset("replays")
    [batch] = DataLoader(neural, batch_size=len(neural))
    logits, values = vgc_rl.load_agent("pretrained").network(batch)
    assert torch.allclose(logits.softmax(1), batch["chances"], atol=2e-3)
    assert torch.allclose(values, batch["value"], atol=1e-3)
    assert (batch["fits"].flatten(1).int().argmax(1) == batch["action"]).all()
    assert (batch["legal"] >= batch["fits"]).all()

    places = list(zip(*(batch[name].tolist() for name in ("battle", "side", "turn")), strict=True))
    replays = read_replays(next(Path("replays/pretrained").iterdir()))
    assert places == sorted(places) and sum(turn == 0 for *_, turn in places) == 4
    for (battle, side, _), outcome in zip(places, batch["outcome"], strict=True):
        assert outcome == {side: 1, 1 - side: -1, None: 0}[replays[battle]["winner"]]

    assert "chances" not in both[-1] and both[-1]["battle"] == 3
    assert (both[0]["teacher"], both[-1]["teacher"]) == ("fuzzy_heuristic", "pretrained")
    assert len(list(both)) == len(both) > len(neural)


def test_the_example_writes_parquet_that_holds_the_same(opened, capsys):
    runpy.run_path(str(ROOT / "examples" / "replay_dataset.py"))["main"]("replays")
    decisions, table = (
        vgc_rl.ReplayDataset("replays"),
        pyarrow.parquet.read_table("decisions.parquet"),
    )
    assert f"of {len(decisions)} decisions" in capsys.readouterr().out
    assert json.loads(table.schema.metadata[b"vgc-rl"])["version"] == 1
    [batch] = DataLoader(decisions, batch_size=len(decisions))
    assert table["teacher"].to_pylist() == batch.pop("teacher")
    for name, column in batch.items():
        stored = table[name].combine_chunks()
        found = stored.to_numpy_ndarray() if column.ndim > 1 else stored.to_numpy()
        assert np.array_equal(found, column), name


def test_peoples_files_and_their_import_give_the_same(opened, command, context, dex):
    command("replay-gen -n 1 --teacher pretrained --set max_turns=100")
    [replay] = read_replays(next(Path("replays/pretrained").iterdir()))
    seat = Seat(dex, 0, 0)
    for step in replay["views"][0]:
        seat.receive(step["lines"], step["request"])
    save_duel(Path("downloads"), Match(None, ("You", "Agent")), seat)
    raw = vgc_rl.ReplayDataset("downloads")
    import_games(context, [Path("downloads")], None)
    [batch], [same] = (
        DataLoader(d, len(raw)) for d in (raw, vgc_rl.ReplayDataset("replays/human"))
    )
    assert set(batch.pop("teacher")) == {"human"} and all(batch[n].equal(same[n]) for n in batch)
    assert ((batch["action"] >= 0) == (batch["fits"].sum((1, 2)) == 1)).all()
    assert (batch["action"] >= 0).any() and (batch["action"] < 0).any()


def test_a_damaged_shard_or_a_missing_folder_is_an_error(opened):
    [shard] = Path("replays/fuzzy_heuristic").iterdir()
    shard.write_bytes(shard.read_bytes()[:-200])
    for path, message in [("replays", "damaged"), ("nowhere", "does not exist")]:
        with pytest.raises(vgc_rl.UserError, match=message):
            vgc_rl.ReplayDataset(path)
