"""The types passed to a user's own reward function, feature function and opponent."""

from vgc_rl.agents.own import Choice
from vgc_rl.battle.view import Member, Team, View

__all__ = ["Choice", "Member", "Team", "View"]
