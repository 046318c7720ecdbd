"""Labels which listed reply the foe actually chose. This is hidden information, for training."""

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.choices import Kind, Option
from vgc_rl.encoder.observations import Arrays, index_for
from vgc_rl.encoder.replies import FIRST_SWITCH, OTHER, REPLIES
from vgc_rl.rules.active_move import AIMED


def reply_labels(observations: Arrays, turns: list[int], foe: Seat) -> NDArray[np.int64]:
    """Returns the foe's reply indices on `turns`, as [decisions, slot]. `OTHER` if unlisted."""
    chosen = {
        step.turn: (step.request, step.choices, step.action)
        for step in foe.steps
        if step.request and step.choices and step.action and "active" in step.request
    }
    preview = foe.steps[0].request
    assert preview
    team = [entry["ident"] for entry in preview["side"]["pokemon"]]
    is_listed = observations["replies"].view(np.int16).any(2).reshape(-1, 2, REPLIES).tolist()
    moves = observations["reply_ids"][..., 2].reshape(-1, 2, REPLIES).tolist()
    move_ids = index_for(foe.dex)["moves"]
    labels = np.full((len(turns), 2), OTHER)
    for row, turn in enumerate(turns):
        if not is_listed[row][0][OTHER] or turn not in chosen:
            continue
        request, choices, action = chosen[turn]
        for slot, index in enumerate((action.first, action.second)):
            option = choices.slots[slot][index]
            if option.kind is Kind.SWITCH:
                coming = request["side"]["pokemon"][option.members[0]]["ident"]
                place = FIRST_SWITCH + team.index(coming)
            else:
                data = foe.dex.moves.get(option.move)
                is_aimed = data is not None and data.target in AIMED
                place = _place_of_move(
                    option, move_ids.get(option.move, 0), moves[row][slot], is_aimed
                )
            if is_listed[row][slot][place]:
                labels[row, slot] = place
    return labels


def _place_of_move(option: Option, move: int, listed: list[int], is_aimed: bool) -> int:
    places = [place for place in range(FIRST_SWITCH) if move and listed[place] == move]
    # A reply's target is one of ours, unless the move can only be aimed at the ally.
    if not places or (option.target < 0 and is_aimed):
        return OTHER
    return places[-1] if option.target == 2 else places[0]
