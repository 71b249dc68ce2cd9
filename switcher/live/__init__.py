"""Which sessions are running, where, and in what state."""
