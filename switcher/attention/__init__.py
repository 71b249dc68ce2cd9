"""Telling the person which sessions need them: glyphs, the status segment and notifications."""
