"""The types that a user's own reward, features and opponent are given."""

from vgc_rl.agents.own import Choice
from vgc_rl.battle.view import Member, Team, View

__all__ = ["Choice", "Member", "Team", "View"]
