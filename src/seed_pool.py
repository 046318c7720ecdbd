"""The same as `vgc-rl seed-pool`."""

import sys

from vgc_rl.cli.main import main

if __name__ == "__main__":
    main(["seed-pool", *sys.argv[1:]])
