import os

import pytest
import torch
from support import Duel, mon

from vgc_rl.encoder import columns
from vgc_rl.encoder.observations import Encoder
from vgc_rl.encoder.schema import schema_for
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.showdown.dex import Dex


@pytest.fixture
def saved(dex, tmp_path):
    torch.manual_seed(0)
    network = build_network(dex, Architecture(16, 1))
    for parameter in network.parameters():  # Embeddings start at zero, which would hide a mix-up.
        parameter.data += 0.1 * torch.randn_like(parameter)
    Checkpoint.of(network).save(tmp_path / "agent.pt")
    return tmp_path / "agent.pt"


def outputs(path, dex, seat):
    arrays = Encoder(dex).encode([(seat.state, seat.choices)])
    logits, value = Checkpoint.load(path).network(dex)(
        {n: torch.from_numpy(a) for n, a in arrays.items()}
    )
    return torch.cat([logits.softmax(1)[0], value]).detach()


def rewrite(path, **changes):
    torch.save(torch.load(path, weights_only=True) | changes, path)


def test_it_plays_the_same_after_a_column_and_a_species_are_added(showdown, dex, saved):
    seat = Duel(showdown, [mon("Garchomp", "earthquake,protect")], []).seats[0]
    before = outputs(saved, dex, seat)

    # Both come first in their lists, so every old row and column moves.
    tables = showdown.call("dexTables", format=dex.format)
    tables["species"].append(tables["species"][0] | {"id": "aaa", "cosmetic_formes": []})
    upgraded = Dex(dex.format, tables, dex.package)
    schema_for(upgraded)["pokemon_columns"].insert(0, "brand_new")

    network = Checkpoint.load(saved).network(upgraded)
    assert network.pokemon_in.in_features == len(columns.POKEMON) + 1
    assert not network.pokemon_in.weight[:, 0].any()
    assert not network.species.weight[1].any()
    assert outputs(saved, upgraded, seat) == pytest.approx(before, abs=1e-5)

    Checkpoint.of(network).save(saved)
    with pytest.raises(UserError, match=r"newer vgc-rl.*brand_new"):
        Checkpoint.load(saved).network(dex)


def test_a_newer_version_says_so(saved):
    rewrite(saved, version=99)
    with pytest.raises(UserError, match="newer vgc-rl"):
        Checkpoint.load(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-50_000] + bytes(1000) + data[-49_000:],
    ],
    ids=["empty", "truncated", "overwritten"],
)
def test_damage_is_noticed(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(DamagedFileError, match=r"agent\.pt"):
        Checkpoint.load(saved)


def test_foreign_and_inconsistent_files_are_named(saved, dex):
    rewrite(saved, architecture={"width": 32, "attention_layers": 1})
    with pytest.raises(DamagedFileError, match=r"agent\.pt.*do not match"):
        Checkpoint.load(saved).network(dex)
    torch.save({"state_dict": {}}, saved)
    with pytest.raises(DamagedFileError, match="not a vgc-rl checkpoint"):
        Checkpoint.load(saved)


def test_loading_runs_no_code(saved, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    rewrite(saved, origin=MakesAFolder())
    with pytest.raises(DamagedFileError, match="not opened"):
        Checkpoint.load(saved)
    assert not (tmp_path / "ran").exists()


def test_a_non_finite_weight_is_never_written(saved):
    before, checkpoint = saved.read_bytes(), Checkpoint.load(saved)
    checkpoint.weights["field_in.bias"][0] = float("inf")
    with pytest.raises(FloatingPointError):
        checkpoint.save(saved)
    assert saved.read_bytes() == before
