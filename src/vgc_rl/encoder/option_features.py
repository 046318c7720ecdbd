"""Describes a batch's options by what they would do: damage, knock-outs, order of play and risk.

In each array, the first axis runs over options, and a second one over the foe's two slots.
"""

from typing import NamedTuple

import numpy as np

from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind
from vgc_rl.encoder.estimates import PLACES, Estimates
from vgc_rl.encoder.options import NO_ATTACK, Listing
from vgc_rl.encoder.tables import Array, FeatureTable

Columns = dict[str, Array]


class Offered(NamedTuple):
    """What the network and the mask need of some options, besides their features."""

    rows: Array
    claims: Array
    users: Array
    targets: Array
    moves: Array


def describe_options(listing: Listing, estimates: Estimates, table: FeatureTable) -> list[Offered]:
    offers = {name: column.astype(np.intp) for name, column in listing.offers.items()}
    rows, kinds, targets = offers["row"], offers["kind"], offers["target"]
    is_switch = kinds == Kind.SWITCH
    table.set_columns(
        rows,
        {
            "pass": kinds == Kind.PASS,
            "move": kinds == Kind.MOVE,
            "switch": is_switch,
            "second_slot": rows // MAX_OPTIONS % 2,
        },
    )
    table.set_columns(rows[is_switch], _risk(estimates, targets[is_switch]))
    moves = listing.aims["offer"].astype(np.intp)
    _describe_moves(listing, estimates, table, rows[moves], targets[moves])
    return [
        Offered(rows, offers["claims"], offers["user"], targets, offers["move"]),
        *(_describe_pairs(*preview, estimates, table) for preview in listing.previews.items()),
    ]


def _risk(estimates: Estimates, ours: Array) -> Columns:
    """What the foes on the field can do to each."""
    foes, ours = estimates.slots[ours // PLACES, 2:], ours[:, None]
    dealt, ko, _ = estimates.threats(foes, ours)
    return {
        "takes_most": dealt.max(1),
        "takes_sum": dealt.sum(1),
        "koed_most": ko.max(1),
        "koed_first": (ko * (1 - estimates.acts_first(ours, 0, foes))).max(1),
    }


def _describe_moves(
    listing: Listing, estimates: Estimates, table: FeatureTable, rows: Array, targets: Array
) -> None:
    use_numbers = listing.aims["use"].astype(np.intp)
    move = listing.aims | {name: column[use_numbers] for name, column in listing.uses.items()}
    actors, aim = move["actor"].astype(np.intp), move["aim"]
    slots = estimates.slots[actors // PLACES]
    foes, allies = slots[:, 2:], slots[np.arange(len(rows)), 1 - rows // MAX_OPTIONS % 2]
    standing, has_target = estimates.present[foes], estimates.present[targets]
    at_foe = standing & (foes == targets[:, None])
    order = estimates.acts_first(actors[:, None], move["priority"][:, None], foes) * standing
    is_attack = move["attack"] != NO_ATTACK
    works = move["is_move"] * ~is_attack * (1 - move["futile"])
    ally_risk, may_shield = _risk(estimates, allies), works * (move["protect_odds"] == 0)
    as_listed = (
        "gimmick",
        "forgoes_mega",
        "repeats",
        "last_pp",
        "accuracy",
        "futile",
        "speed_gain",
    )
    table.set_columns(
        rows,
        {
            **{name: move[name] for name in as_listed},
            **_risk(estimates, actors),
            "priority": move["priority"] / 3,
            "at_foe_0": at_foe[:, 0],
            "at_foe_1": at_foe[:, 1],
            "at_ally": (aim < 0) & has_target,
            "at_empty": np.where(aim < 0, ~has_target, (at_foe & (aim[:, None] == [2, 1])).any(1)),
            "first_mean": move["is_move"] * order.sum(1) / standing.sum(1).clip(1),
            "before_target": (order * at_foe).sum(1),
            "protect_odds": works * move["protect_odds"],
            "ally_takes": may_shield * ally_risk["takes_sum"],
            "ally_koed": may_shield * ally_risk["koed_most"],
        },
    )
    # An attack that takes no aim and is not spread counts as hitting the first foe.
    aimed = np.where(aim[:, None] == 0, standing & (standing.cumsum(1) == 1), at_foe)
    attacks = {
        **move,
        "actor": actors,
        "order": order,
        "victims": np.column_stack([foes, allies]),
        "aimed": np.column_stack([aimed, aim < 0]),
    }
    attacks = {name: column[is_attack] for name, column in attacks.items()}
    table.set_columns(rows[is_attack], _attack_columns(estimates, attacks))


def _attack_columns(estimates: Estimates, attack: Columns) -> Columns:
    """`victims` and `aimed` run over the foe's two slots, then the ally."""
    numbers, actors, victims = attack["attack"].astype(np.intp), attack["actor"], attack["victims"]
    reach = estimates.attack["reach"][numbers, None]
    # A spread attack reaches both foes, and the widest kind the ally too.
    reached = np.where(reach > 0, reach >= [1, 1, 2], attack["aimed"]) & estimates.present[victims]
    option, column = np.nonzero(reached)
    hits = np.zeros((3, *victims.shape))
    hits[:, option, column] = estimates.hits(
        numbers[option], actors[option], victims[option, column]
    )
    (most, dealt, ko), (_, ally_damage, ally_ko) = hits[..., :2], hits[..., 2]

    foes, struck = victims[:, :2], dealt > 0
    hp, accuracy = estimates.fighter["hp"][foes], attack["accuracy"]
    overkill = np.minimum(2.0, most / hp) / 2
    flinch = attack["flinch"][:, None] * estimates.fighter["can_flinch"][foes]
    stops = np.maximum(ko, flinch) * attack["order"] * struck
    ours = estimates.slots[actors // PLACES, None, :2]
    their_damage, their_ko, _ = estimates.threats(foes[..., None], ours).max(3)
    return {
        **{f"deals_{slot}": dealt[:, slot] / hp[:, slot] for slot in (0, 1)},
        **{f"ko_{slot}": ko[:, slot] for slot in (0, 1)},
        "deals": dealt.sum(1) * accuracy,
        "ko": ko.sum(1) * accuracy,
        "overkill": np.where(struck[:, 1], overkill[:, 1], overkill[:, 0]),
        "ally_damage": ally_damage,
        "ally_ko": ally_ko,
        "futile": ~struck.any(1),
        "charges": attack["charges"] * struck.any(1),
        "stops_damage": (stops * their_damage).sum(1),
        "stops_ko": (stops * their_ko).sum(1),
    }


def _describe_pairs(
    choices: Choices, members: Columns, estimates: Estimates, table: FeatureTable
) -> Offered:
    """At previews, how well two of ours cover the opposing team between them."""
    options = (*choices.slots[0], *choices.slots[1])
    pairs = np.array([option.members for option in options])
    members = {name: column.reshape(-1, pairs.max() + 1) for name, column in members.items()}
    team = members["place"].astype(np.intp)
    foes = estimates.rivals[team]
    deals = estimates.threats(team[..., None], foes)[0]
    takes = estimates.threats(foes, team[..., None])[0]
    foe_count = estimates.present[foes[:, :1]].sum(2)
    one, other = pairs.T
    slot, number = np.divmod(np.arange(len(options)), len(choices.slots[0]))
    rows = (2 * (team[:, :1] // PLACES) + slot) * MAX_OPTIONS + number
    columns = {
        "leads": 1 - slot,
        "back": slot,
        "pair_deals": np.maximum(deals[:, one], deals[:, other]).sum(2) / foe_count,
        "pair_takes": np.minimum(takes[:, one], takes[:, other]).sum(2) / foe_count,
        "pair_megas": members["is_mega"][:, pairs].sum(2),
        "pair_weather": members["sets_weather"][:, pairs].sum(2),
    }

    def flat(array: Array) -> Array:
        return np.broadcast_to(array, rows.shape).ravel()

    table.set_columns(flat(rows), {name: flat(column) for name, column in columns.items()})
    claims = np.array([option.claims for option in options])
    return Offered(*map(flat, (rows, claims, team[:, one], team[:, other], np.array(0))))
