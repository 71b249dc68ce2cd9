class SwitcherError(Exception):
    """An expected failure. The message names the cause and the next step."""


class PartlyDone(SwitcherError):
    """All that could be done is done. The message says what is left for the person to do."""


class Obstructed(SwitcherError, OSError):
    """A file cannot be had. What gets by without it on a full disk does so now too."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.strerror = message
