"""Another public home of `Config` and `load_config`."""

from vgc_rl.config import Config, load_config

__all__ = ["Config", "load_config"]
