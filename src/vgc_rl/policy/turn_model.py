"""Plays a turn in expectation, for many pairs of ours against many replies at once.

It combines the four slots' plans, whose figures come from `rules/`. It covers order, damage,
knock-outs, flinches, Protect, Wide Guard, redirection, Helping Hand, Tailwind, Sucker Punch,
recoil, healing, Intimidate and changes of weather. It has no weights, and is far rougher than
Showdown.

Inside, a tensor is [slot, ...] or [attacker, target, ...], where `...` is [pairs, replies, batch].
The batch comes last so that every operation runs over long rows.
"""

import torch
from torch import Tensor

from vgc_rl.encoder.columns import OTHER_WEATHERS, PLAN_PLACES
from vgc_rl.encoder.tokens import TEAM, TOKENS
from vgc_rl.rules.damage import ROLL_SPREAD

OUTCOMES = 4
"""For each slot, the chance that its move lands; that it lands and lives; the HP that it loses;
and the chance that it faints."""
SPEED_CERTAINTY = 4.0
"""The chance of moving first rises by this for each unit of log speed."""
PRIORITY_STEP = 32.0
MAX_DAMAGE_FRACTION = 0.95
"""The most of its HP that a survivor is taken to have lost to the foe."""

_HITS = PLAN_PLACES["hits_0"]


class _Side:
    """Both slots' plans, by column."""

    pace: Tensor
    accuracy: Tensor

    def __init__(self, plans: Tensor, spare_axis: int) -> None:
        """`plans` are [batch, pairs or replies, slot, columns]."""
        self._columns = plans[..., :_HITS].permute(3, 2, 1, 0).contiguous().unsqueeze(spare_axis)
        self.hits = plans[..., _HITS : _HITS + TOKENS].flatten(1, 2)
        self.hit_changes = plans[..., _HITS + TOKENS :].flatten(1, 2).split(TEAM, dim=2)
        occupants = plans[..., PLAN_PLACES["occupant"], None].flatten(1, 2)
        self.occupants = (occupants == torch.arange(TOKENS, device=plans.device)).to(plans.dtype)
        self.hp = self["hp"].clamp(min=0.01)
        self.healing = (self["heal"] + self["ally_heal"].flip(0)).clamp(max=1 - self["hp"])
        at_ally = self.hits.unflatten(1, (-1, 2)) * self.occupants.unflatten(1, (-1, 2)).flip(2)
        self.at_ally = at_ally.sum(3).permute(2, 1, 0).contiguous().unsqueeze(spare_axis - 1)
        orders, weathers = self["weather_order"], self["weather"]
        self.weather_order = torch.maximum(orders[0], orders[1])
        self.weather = torch.where(orders[0] > orders[1], weathers[0], weathers[1])
        # No move is drawn as type 0.
        self.draws = self["draws"].masked_fill(self["draws"] == 0, -1)

    def __getitem__(self, name: str) -> Tensor:
        return self._columns[PLAN_PLACES[name]]

    def by_target(self, name: str) -> Tensor:
        first = PLAN_PLACES[f"{name}_0"]
        return self._columns[first : first + 2].transpose(0, 1)

    def settle(self, weathers: list[Tensor]) -> None:
        """Work out what depends on the weather. `weathers` are 1 where each other one holds."""
        speed, accuracy = self["speed"] + self["ally_speed"].flip(0), self["accuracy"]
        pace = SPEED_CERTAINTY * speed + PRIORITY_STEP * self["priority"]
        for number, holds in enumerate(weathers, start=1):
            pace = torch.addcmul(pace, self[f"speed_in_{number}"], holds, value=SPEED_CERTAINTY)
            accuracy = torch.addcmul(accuracy, self[f"accuracy_in_{number}"], holds)
        self.pace, self.accuracy = pace, accuracy


class _Attacks:
    """One side's moves on their way to the other."""

    def __init__(self, users: _Side, targets: _Side, hits: Tensor, first: Tensor) -> None:
        """`hits` are shares of the target's HP; `first` is the chance that the user goes first."""
        self.users, self.targets, self.first = users, targets, first
        intimidation = 1 + users["if_intimidated"] * targets["intimidates"].sum(0)
        self.share = hits * ((1 + users["helps"].flip(0) / 2) * intimidation)[:, None]
        healed = targets.healing / targets.hp * (1 - first)
        self.knocks_out = _knock_out_chance(self.share - healed)
        both = self.share.sum(0) - torch.maximum(*healed) - targets["half_hp_heal"] / targets.hp
        together = _knock_out_chance(both).clamp(min=torch.maximum(*self.knocks_out))
        self.both_knock_out = together - self.knocks_out.sum(0)
        """What it adds to the chance of a knock-out that both land."""
        guarded = users["spread"] * torch.maximum(*targets["wide_guard"])
        is_ready = 1 - users["needs_attack"][:, None] * (1 - targets["attacks"] * first)
        blocked = (1 - users["through_protection"])[:, None] * targets["protects"]
        undrawn = users["drawn_as"] != users.draws.flip(0)  # Its own ally may draw it too.
        self.open = (users.accuracy * (undrawn * (1 - guarded)))[:, None] * (1 - blocked)
        self.open *= is_ready
        self.stops = users.by_target("stops")
        self.aim = self._redirected(users.by_target("aim"))
        self.early = self.aim * self.open * first
        self.halts = self.early * (self.knocks_out + (1 - self.knocks_out) * self.stops)

    def _redirected(self, aim: Tensor) -> Tensor:
        users, targets = self.users, self.targets
        drawn = aim.flip(1) * (users["drawn_as"][:, None] == targets.draws)
        aim = aim + drawn - drawn.flip(1)
        unflinched = torch.mul(*(1 - aim * self.stops * self.first))
        lures = users["single"][:, None] - users["ignores_powder"][:, None] * targets["powder"]
        lures *= (1 - self.first) * (targets["redirects"] * unflinched)
        moved = aim.flip(1) * lures
        return aim + moved - moved.flip(1)

    def unhindered(self, other: "_Attacks", theirs: Tensor) -> Tensor:
        """[user, target]: the chance that the target's ally has not stopped the user first.

        The target is left out, or each of two that may strike first would count the other twice.
        """
        return self.users["able"][:, None] * (1 - theirs * other.halts).flip(0).transpose(0, 1)

    def targets_act(self, unhindered: Tensor) -> Tensor:
        early = unhindered * self.early
        unflinched = torch.mul(*(1 - early * self.stops))
        return self.targets["able"] * (1 - self.faints(early)) * unflinched

    def landing(self, acts: Tensor) -> Tensor:
        """[user, target]. A move whose target the ally has knocked out turns on the other."""
        lands = acts[:, None] * self.aim * self.open
        pace = self.users.pace
        is_later = self.users["single"] * _first(pace.flip(0), pace) * acts
        turned = self.aim * (lands * self.knocks_out).flip(0) * is_later[:, None]
        return torch.addcmul(lands, turned.flip(1), self.open)

    def faints(self, lands: Tensor) -> Tensor:
        return torch.addcmul(
            (lands * self.knocks_out).sum(0), torch.mul(*lands), self.both_knock_out
        )

    def losses_of_survivors(self, lands: Tensor) -> Tensor:
        """The share of its HP that each target loses, given that it lives."""
        spared = lands * (1 - self.knocks_out)
        spared = spared / (1 - lands + spared).clamp_(min=0.01)
        return (spared * self.share).sum(0).clamp_(max=MAX_DAMAGE_FRACTION)

    def self_damage(self, lands: Tensor) -> Tensor:
        """The share of its full HP that each user loses by what it hits, or drains if below 0."""
        dealt = self.share.clamp(max=1) * self.targets["hp"] * self.users["recoil"][:, None]
        contact = self.users["contact"][:, None] * self.targets["contact_damage"]
        return torch.sum(lands * (dealt + contact), 1)


@torch.no_grad()
def play_turn(pairs: Tensor, replies: Tensor) -> Tensor:
    """Outcomes [side, slot, OUTCOMES, pairs, replies, batch], ours first.

    The arguments are plans: [batch, pairs, slot, columns] and [batch, replies, slot, columns].
    """
    ours, theirs = _Side(pairs, spare_axis=3), _Side(replies, spare_axis=2)
    weather = torch.where(ours.weather_order > theirs.weather_order, ours.weather, theirs.weather)
    weathers = [(weather == k + 1).to(weather.dtype) for k in range(OTHER_WEATHERS)]
    ours.settle(weathers)
    theirs.settle(weathers)
    on_them = _hits(ours, theirs, weathers, is_ours=True)
    on_us = _hits(theirs, ours, weathers, is_ours=False)
    first = _first(ours.pace[:, None], theirs.pace)
    out = _Attacks(ours, theirs, on_them, first)
    back = _Attacks(theirs, ours, on_us, 1 - first.transpose(0, 1))
    # Four who move in turn can stop each other in a chain of three.
    we_act = back.targets_act(back.unhindered(out, out.unhindered(back, theirs["able"][:, None])))
    they_act = out.targets_act(out.unhindered(back, back.unhindered(out, ours["able"][:, None])))
    we_land, they_land = out.landing(we_act), back.landing(they_act)
    outcomes = [
        *_outcomes(out, we_act, we_land, back, they_land),
        *_outcomes(back, they_act, they_land, out, we_land),
    ]
    return torch.unflatten(torch.stack(outcomes), 0, (2, OUTCOMES)).transpose(1, 2)


def _outcomes(
    outgoing: _Attacks, acts: Tensor, given: Tensor, incoming: _Attacks, taken: Tensor
) -> list[Tensor]:
    """For the users of `outgoing`. `given` and `taken` are each side's `landing`."""
    side = outgoing.users
    is_unaimed = 1 - torch.maximum(side["aim_0"], side["aim_1"])
    lands = torch.addcmul(torch.maximum(*given.unbind(1)), acts, is_unaimed * side.accuracy)
    from_ally = acts.flip(0) * (side.accuracy * side.at_ally.clamp(max=2)).flip(0)
    struck = incoming.losses_of_survivors(taken) + from_ally * (1 - side["protects"])
    left = side["hp"] * (1 - struck) + side.healing - outgoing.self_damage(given)
    left -= lands * side["hp_cost"]
    left += side["residual"] + side["half_hp_heal"] * (left > 0) * (left < 0.5)
    lives = (1 - incoming.faints(taken)) * (left / side.hp / (1 - MAX_DAMAGE_FRACTION)).clamp_(0, 1)
    lost = side["hp"] - lives * left.clamp_(0, 1)
    return [lands, lands * lives, lost, side["hp"].sign() - lives]


def _hits(users: _Side, targets: _Side, weathers: list[Tensor], is_ours: bool) -> Tensor:
    """[user, target]: the share of its HP that whoever stands in each slot would lose."""

    def by_slot(by_token: Tensor, occupants: Tensor) -> Tensor:
        shares: Tensor = (by_token @ occupants.mT).unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
        return shares.permute(2, 4, *((1, 3) if is_ours else (3, 1)), 0)

    hits = by_slot(users.hits, targets.occupants).contiguous()
    occupants = targets.occupants.split(TEAM, dim=2)[is_ours]
    for changes, holds in zip(users.hit_changes, weathers, strict=True):
        if holds.any():
            hits.addcmul_(by_slot(changes, occupants), holds)
    return hits


def _first(pace: Tensor, other: Tensor) -> Tensor:
    return (pace + (0.5 - other)).clamp_(0, 1)


def _knock_out_chance(share: Tensor) -> Tensor:
    return (share / ROLL_SPREAD).add_(0.5 - 1 / ROLL_SPREAD).clamp_(0, 1)
