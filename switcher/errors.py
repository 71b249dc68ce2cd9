class SwitcherError(Exception):
    """An expected failure. The message names the cause and the next step."""


class PartlyDone(SwitcherError):
    """All that could be done is done. The message says what is left for the person to do."""
