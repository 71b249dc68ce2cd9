class SwitcherError(Exception):
    """An expected failure. The message names the cause and the next step."""
