"""Going to a session: jumping to its pane, or starting a client on it."""
