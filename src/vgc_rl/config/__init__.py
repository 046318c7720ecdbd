"""Every setting, declared once, and its files. `Config` and `load_config` are public."""

from vgc_rl.config.file import load_config
from vgc_rl.config.settings import BEST_OF_THREE, Config, to_id

__all__ = ["BEST_OF_THREE", "Config", "load_config", "to_id"]
