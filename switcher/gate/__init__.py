"""The task gate: a new task goes to a fresh session, or to the earlier one that it belongs to.

Every prompt waits for `__main__` and what it imports, so those modules load the rest of Switcher only
once a prompt has failed to pass locally.
"""
