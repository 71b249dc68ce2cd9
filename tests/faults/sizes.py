"""The long runs are short unless SWITCHER_TEST_FULL is set."""

import os

_FULL = bool(os.environ.get("SWITCHER_TEST_FULL"))


def size(short, full):
    return full if _FULL else short
