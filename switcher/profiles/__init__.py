"""Several accounts: how much of each is used, and moving a session from one to another."""
