"""Keeps a `BattleState` up to date from one side's protocol lines and requests."""

from vgc_rl.battle.tracker.dispatch import track

__all__ = ["track"]
