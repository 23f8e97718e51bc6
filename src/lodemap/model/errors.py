"""The failures that a surface reports as a message instead of a traceback."""


class LodemapError(Exception):
    """A failure whose message is meant for the user."""


class UsageError(LodemapError):
    """The call is wrong, and nothing was run. Exit status 2."""


class UnconfirmedError(UsageError):
    """What cannot be undone was asked for without `yes`. A terminal may put the question instead."""

    def __init__(self, consequence: str) -> None:
        super().__init__(f"{consequence} This cannot be undone, so it needs `yes` (--yes).")
        self.consequence = consequence


class UnavailableError(LodemapError):
    """The call is right but cannot run now. Exit status 3."""


class StaleError(UnavailableError):
    """A file changed between the refresh and the reading of its text. Asking again helps."""


class SkippedError(LodemapError):
    """One file cannot be indexed. The message is the reason that `status` shows."""
