"""The same as `vgc-rl replay-gen`."""

import sys

from vgc_rl.cli.main import main

if __name__ == "__main__":
    main(["replay-gen", *sys.argv[1:]])
