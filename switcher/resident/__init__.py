"""The process that keeps the list in memory and draws popups, so that the key press starts no Python."""
