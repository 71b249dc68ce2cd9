"""A cache of what the transcripts say, and search over it."""
