"""One list of sessions: what the index knows, joined with what is live."""
