"""What each Pokémon did in a battle, and what is made of that."""

from types import SimpleNamespace

import pytest
from support import Duel, mon

from vgc_rl.rollout.box_score import BoxScore
from vgc_rl.teambuilding.lost_games import LostGames
from vgc_rl.teambuilding.move_use import MoveUse


def test_a_battle_tells_who_hit_whom_and_who_never_moved(showdown, dex):
    ours = [mon("Pichu", "tackle"), mon("Slowbro", "superfang,trickroom", "noguard", "lifeorb")]
    duel = Duel(showdown, ours, [mon("Garchomp", "dragonclaw"), mon("Chansey")])
    duel.play("move 1 1, move 1 2", "move 1 1, move 1")
    score = BoxScore.of(dex, (line for step in duel.seats[0].steps for line in step.lines))
    assert score.losses == [("Pichu", "Garchomp", "Dragon Claw")]
    assert score.damage == {"Slowbro": pytest.approx(0.5, abs=0.011)}

    lost, use = LostGames(), MoveUse(dex, "]".join(ours))
    for _ in range(50):
        lost.add(score)
        use.add(SimpleNamespace(box_score=score))
    found = lost.as_json()
    assert found["foe_first"] == 1 and found["knock_outs"][0]["share"] == 1
    assert found["pokemon"][0] == {"name": "Pichu", "share": 1, "damage": 0, "never_moved": 1}
    assert use.rare() == [("Slowbro", "Trick Room", 0)]
