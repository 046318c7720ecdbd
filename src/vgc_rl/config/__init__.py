"""Declares the settings and reads config files. `Config` and `load_config` are public."""

from vgc_rl.config.file import load_config
from vgc_rl.config.format_names import BEST_OF_THREE, single_games, to_id, without_rules
from vgc_rl.config.settings import Config

__all__ = ["BEST_OF_THREE", "Config", "load_config", "single_games", "to_id", "without_rules"]
