"""A user's own network and loss, through the stages."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from support import Duel

import vgc_rl
from examples.own_network import MLP
from vgc_rl.agents.inference import predict
from vgc_rl.config import Config
from vgc_rl.encoder.schema import schema_for
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.reporting.training_log import read_curves
from vgc_rl.training.networks import new_network


def trained(command, *settings):
    """Its network, and that of its clone."""
    with Path(".ppoconfig").open("a", encoding="utf-8") as file:
        file.write("\n".join(settings))
    text = Path(".ppoconfig").read_text(encoding="utf-8").replace("width=8\n", "")
    Path(".ppoconfig").write_text(text, encoding="utf-8")
    command("seed-pool --fresh")
    command("train --set num_episodes=4 --set target_kl=")
    names = "latest", "checkpoints/pool/seed_fuzzy_heuristic.pt"
    return [vgc_rl.load_agent(name, ".ppoconfig").network for name in names]


def test_the_example_is_cloned_trained_exported_and_searched(command):
    network, clone = trained(command, "network_class=examples.own_network:MLP")
    assert isinstance(network, MLP) and not network.policy.weight.equal(clone.policy.weight)

    command("export latest --out shared -n 0")
    assert "network_class=examples.own_network:MLP" in Path("shared/README.md").read_text("utf-8")
    quick = "--set search_outcomes=8 --set max_turns=3"
    score = json.loads(command(f"eval search:latest shared -n 2 --json {quick}"))
    assert (score["errors"], score["invalid_choices"]) == (0, 0)
    assert score["search"]["decisions"] and not score["search"]["fallbacks"]


def test_a_checkpoint_runs_no_code_that_the_settings_do_not_name(command, dex):
    Path("planted.py").write_text("open('ran', 'w').close()", encoding="utf-8")
    stored = Checkpoint.load(Path("checkpoints/ppo_checkpoint.pt"))
    shape = replace(stored.architecture, name="own", network_class="planted:Network")
    for path in ("foreign.pt", "checkpoints/pool/seed_foreign.pt", "checkpoints/ppo_checkpoint.pt"):
        replace(stored, architecture=shape).save(Path(path))
    for line in (
        "eval foreign.pt random",
        "eval search:latest random",
        "train",
        "train --from foreign.pt",
    ):
        with pytest.raises(vgc_rl.UserError, match="network_class"):
            command(line)
    assert not Path("ran").exists()


def test_its_own_losses_count_and_its_frozen_weights_stay(command):
    network, clone = trained(
        command, "network_class=own_networks:Tiny", "extra_loss=own_networks:towards_five"
    )
    assert network.species.weight.equal(clone.species.weight)
    assert network.value.bias > clone.value.bias + 0.01
    assert {"train/size", "train/extra_loss", "train/blunders"} <= read_curves(
        Config().run_dir
    ).keys()


def test_a_loss_of_the_wrong_shape_is_explained(command):
    with pytest.raises(vgc_rl.UserError, match="one for each decision"):
        command("train --set num_episodes=3 --set extra_loss=own_networks:unfit")
    with pytest.raises(vgc_rl.UserError, match="illegal pairs"):
        command("train --set num_episodes=3 --set extra_loss=own_networks:with_the_masked")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("own_networks:Misshapen", r"\[2, 60\] .* should be \[2, 900\]"),
        ("own_networks:Ungrouped", "exactly one"),
        ("own_networks:Misnamed", "one of shared, policy, value"),
        ("own_networks:OnlyLogits", "the logits and the values"),
        ("own_networks:Detached", "no gradient"),
        ("torch.nn:Linear", "subclass of vgc_rl.ActorCritic"),
    ],
)
def test_a_class_that_cannot_work_is_explained(dex, name, message):
    with pytest.raises(vgc_rl.UserError, match=message):
        new_network(Config(network_class=name), dex, "test")


def test_our_networks_settings_do_not_go_with_it():
    with pytest.raises(ValueError, match="width shapes our network"):
        Config(network_class="own_networks:Tiny", width=128)


def test_it_reads_the_columns_and_ids_that_it_was_made_with(showdown, dex):
    shape, today = Architecture.of(Config(network_class="own_networks:Tiny")), schema_for(dex)
    earlier = today | {"field_columns": today["field_columns"][:0:-1], "species": ["", "snorlax"]}
    network = Checkpoint.of(build_network(dex, shape, earlier)).network(dex)
    seat = Duel(showdown, [], []).seats[0]
    seen, given = shape.encoder(dex).encode([(seat.state, seat.choices)]), {}
    network.module.register_forward_pre_hook(lambda _, inputs: given.update(inputs[0]))
    predict(network, seen)
    assert given["field"].equal(torch.from_numpy(seen["field"][:, :0:-1].astype("float32")))
    assert given["pokemon_ids"][0, :6, 0].tolist() == [0, 1, 0, 0, 0, 0]
