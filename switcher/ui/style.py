"""Only the terminal's own palette and no backgrounds, so that it suits any theme."""

from zlib import crc32

from prompt_toolkit.styles import Style

STYLE = Style.from_dict(
    {
        "accent": "ansiblue bold",
        "tag": "ansiblue",
        "quiet": "dim",
        "strong": "bold",
        "match": "ansimagenta bold underline nodim",
        "problem": "ansired bold",
        "waiting": "ansiyellow bold",
        "done": "ansimagenta bold",
        "working": "ansigreen",
        "idle": "ansicyan",
        "ready": "ansicyan",
        "unknown": "dim",
    }
)
ACCENT, QUIET, STRONG, MATCH, PROBLEM, TAG, WARNING = (
    f"class:{name}" for name in ("accent", "quiet", "strong", "match", "problem", "tag", "waiting")
)
_TINTS = ("ansiblue", "ansigreen", "ansimagenta", "ansicyan", "ansiyellow")


def tint(project: str | None) -> str:
    return _TINTS[crc32((project or "").encode(errors="replace")) % len(_TINTS)]
