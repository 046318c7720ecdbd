"""Re-exports the config. Run as a script, prints the defaults."""

from vgc_rl.config import Config, load_config

__all__ = ["Config", "load_config"]

if __name__ == "__main__":
    print(Config().as_text())
