"""Failures that reach the user as one message, with no traceback."""


class UserError(Exception):
    """Bad input or a missing prerequisite. The command exits 2."""


class DamagedFileError(UserError):
    """A stored file cannot be read."""


class RunError(Exception):
    """A failure that the run could not recover from. The command exits 1."""


class DivergedError(RunError):
    """The loss or a weight stopped being finite."""


def check_version(path: object, found: int, supported: int) -> None:
    if found > supported:
        raise UserError(
            f"{path} was written by a newer vgc-rl (format version {found}; this one reads up to "
            f"{supported}). Upgrade vgc-rl to open it."
        )
