"""A singles battle, for the text environment.

Our tracker and agents support only VGC, so poke-env tracks the battle and plays the opponent.
"""

import contextlib
import logging
import random
from collections.abc import Mapping
from typing import Any

from poke_env.battle import Battle, Move, Pokemon
from poke_env.player import MaxBasePowerPlayer, Player, SimpleHeuristicsPlayer

from vgc_rl.battle.view import Member, Team, View, reward_for
from vgc_rl.config import Config, to_id
from vgc_rl.envs.text_actions import Action, match
from vgc_rl.errors import RunError, UserError
from vgc_rl.reporting.narration import narrate
from vgc_rl.rollout.arena import MAX_REQUESTS_A_TURN
from vgc_rl.runtime.own_showdown import find_package
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec, Request, Update, advance
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.generation import random_battle_teams

OPPONENTS = ("random", "max_base_power", "simple_heuristic")
ROLES = ("p1", "p2")

_BATTLE = 0
_PLAYER_LINES = {*Player.MESSAGES_TO_IGNORE, "error", "bigerror"}
_silent = logging.Logger("poke-env battle", logging.ERROR)


class Singles:
    keys = ("action",)
    instructions = (
        "You are playing a Pokémon single battle. Answer with one JSON object from the valid "
        'actions: {"action": "move" or "switch", "choice": NAME}. Add "gimmick": true to a move to '
        "Terastallize or Mega Evolve first, if you still can."
    )

    def __init__(self, config: Config, opponent: str, is_random: bool) -> None:
        if opponent not in OPPONENTS:
            raise UserError(f"In singles, the opponent is one of {', '.join(OPPONENTS)}.")
        if is_random == bool(config.teams):
            needs = "makes its own teams: unset teams" if is_random else "needs teams: set teams"
            raise UserError(f"{config.format} {needs}.")
        self._opponent = opponent
        with contextlib.ExitStack() as stack:
            # The speed patches are checked against stock Showdown in doubles only.
            self._showdown = stack.enter_context(Showdown(stock=True, package=find_package(config)))
            self.dex = load_dex(self._showdown, config.format)
            loaded = load_teams(self._showdown, config.format, config.teams) if config.teams else []
            self._teams = [team.packed for team in loaded]
            self.close = stack.pop_all().close

    def start(self, rng: random.Random) -> None:
        seed, self._rng = rng.getrandbits(53), random.Random(rng.random())
        if self._teams:
            teams = rng.choices(self._teams, k=2)
        else:
            teams = random_battle_teams(self._showdown, self.dex.format, [seed + 1, seed + 2])
        self._battles = [Battle("battle", role, _silent, gen=9) for role in ROLES]
        self._lines: list[str] = []
        spec = BattleSpec(self.dex.format, (teams[0], teams[1]), seed, open_sheets=False)
        self._go_on(advance(self._showdown, {_BATTLE: spec}, {}, [_BATTLE]))

    def view(self) -> View:
        battle, update = self._battles[0], self._update
        size = len(battle.team)
        seen = {mon.base_species: mon for mon in battle.teampreview_opponent_team}
        seen |= {mon.base_species: mon for mon in battle.opponent_team.values()}
        sides = (
            (battle.team.values(), battle.side_conditions),
            (seen.values(), battle.opponent_side_conditions),
        )
        mine, foe = (
            Team(tuple(map(self._member, team)), size, tuple(to_id(c.name) for c in conditions))
            for team, conditions in sides
        )
        field = tuple(to_id(effect.name) for effect in (*battle.weather, *battle.fields))
        result = reward_for(0, update["winner"]) if update["ended"] else None
        return View(battle.turn, mine, foe, field, result)

    def news(self) -> list[str]:
        lines, self._lines = self._lines, []
        return narrate(lines, ROLES[0])

    def valid_actions(self) -> list[Action]:
        return [action for action, _ in self._offers(0) if "gimmick" not in action]

    def play(self, wish: Mapping[str, Any]) -> Action:
        """Plays `wish` and returns its canonical form. If illegal, it raises and plays nothing."""
        offers = self._offers(0)
        action, text = offers[match(wish, [action for action, _ in offers])]
        self._go_on(self._send(text))
        return action

    def play_any(self, rng: random.Random) -> Action:
        return self.play(rng.choice(self.valid_actions()))

    def _go_on(self, updates: list[Update]) -> None:
        for _ in range(MAX_REQUESTS_A_TURN):
            [self._update] = updates
            if "error" in self._update:
                raise RunError(f"The battle failed.\n{self._update['error']}")
            views = self._update["views"]
            self._lines += views[0]["lines"]
            for battle, view in zip(self._battles, views, strict=True):
                _track(battle, view["lines"], view["request"])
            if self._update["ended"] or views[0]["request"]:
                return
            updates = self._send(None)
        raise RunError("The opponent's requests never end.")

    def _send(self, ours: str | None) -> list[Update]:
        theirs = self._opponents_choice() if self._update["views"][1]["request"] else None
        return advance(self._showdown, {}, {_BATTLE: [ours, theirs]})

    def _offers(self, side: int) -> list[tuple[Action, str]]:
        request = self._update["views"][side]["request"]
        return _offers(request) if request else []

    def _opponents_choice(self) -> str:
        battle, offers = self._battles[1], self._offers(1)
        plain = [text for action, text in offers if "gimmick" not in action]
        if self._opponent == "random" or battle.teampreview:
            return self._rng.choice(plain)
        kind = MaxBasePowerPlayer if self._opponent == "max_base_power" else SimpleHeuristicsPlayer
        outside = random.getstate()  # poke-env draws from the global generator.
        random.seed(self._rng.random())
        order = kind.__new__(kind).choose_move(battle)  # `__init__` would set up a client.
        random.setstate(outside)
        wish = getattr(order, "order", None)
        name = wish.id if isinstance(wish, Move) else to_id(getattr(wish, "name", ""))
        gimmick = getattr(order, "terastallize", False)
        meant = (t for a, t in offers if to_id(a["choice"]) == name and ("gimmick" in a) == gimmick)
        return next(meant, plain[0])  # As in doubles, an illegal order becomes Showdown's default.

    def _member(self, mon: Pokemon) -> Member:
        species = self.dex.species[mon.species]
        return Member(
            number=species.number,
            species=species.name,
            types=tuple(kind.name.title() for kind in mon.types),
            hp=0.0 if mon.fainted else mon.current_hp_fraction or 1.0,
            status=mon.status.name.lower() if mon.status and not mon.fainted else "",
            slot=0 if mon.active and not mon.fainted else None,
            boosts={stat: stage for stat, stage in mon.boosts.items() if stage},
            effects=tuple(to_id(effect.name) for effect in mon.effects),
            moves=tuple(mon.moves),
            item=None if mon.item == "unknown_item" else mon.item or "",
            ability=mon.ability,
            tera_type=mon.tera_type.name.title() if mon.tera_type else None,
        )


def _track(battle: Battle, lines: list[str], request: Request | None) -> None:
    for message in (line.split("|") for line in lines):
        if message[1] == "error" and message[2].startswith("[Invalid choice]"):
            raise RunError(f"Showdown refused a choice: {message[2]}")
        if message[1] not in (*_PLAYER_LINES, "win", "tie"):
            battle.parse_message(message)
    if request:
        battle.parse_request(request)


def _offers(request: Request) -> list[tuple[Action, str]]:
    """Returns each legal action, paired with its choice string for Showdown."""
    party, is_preview = request["side"]["pokemon"], request.get("teamPreview")
    switches = [
        (
            {"action": "switch", "choice": entry["ident"].partition(": ")[2]},
            f"{'team' if is_preview else 'switch'} {number}",
        )
        for number, entry in enumerate(party, start=1)
        if (is_preview or number > 1)
        and entry["condition"].endswith(" fnt") == bool(party[0].get("reviving"))
    ]
    if "active" not in request:
        return switches
    [active] = request["active"]
    usable = [(n, m) for n, m in enumerate(active["moves"], start=1) if not m.get("disabled")]
    moves: list[tuple[Action, str]] = [
        ({"action": "move", "choice": move["move"]}, f"move {number}")
        for number, move in usable or [(1, {"move": "Struggle"})]
    ]
    gimmicks = {"terastallize": active.get("canTerastallize"), "mega": active.get("canMegaEvo")}
    if gimmick := next(filter(gimmicks.get, gimmicks), None):
        moves += [(action | {"gimmick": True}, f"{text} {gimmick}") for action, text in moves]
    return moves if active.get("trapped") else moves + switches
