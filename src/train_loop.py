"""The same as `vgc-rl train`."""

import sys

from vgc_rl.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
