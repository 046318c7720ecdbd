"""`python -m vgc_rl` is the `vgc-rl` command."""

from vgc_rl.cli.main import main

main()
