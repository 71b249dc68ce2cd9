"""One key, a few words, and you are in the right session."""

__version__ = "0.2.0"
