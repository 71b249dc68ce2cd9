"""The [gate] section of the settings. It stands apart, as each prompt reads it and can afford few imports."""

import re
from typing import Any, NamedTuple

# The least and the most that each number may be.
_RANGES = {"min_turns": (1, 1000), "history": (1, 50), "timeout": (1, 300)}


class GateSettings(NamedTuple):
    min_turns: int = 3
    history: int = 6
    model: str = "haiku"
    timeout: int = 25


def checked_gate(section: dict[str, Any]) -> GateSettings:
    settings = GateSettings(**section)
    for name, (least, most) in _RANGES.items():
        if type(value := getattr(settings, name)) is not int or not least <= value <= most:
            raise ValueError(
                f"{name} under [gate] must be a whole number from {least} to {most}, without quotes"
            )
    if not isinstance(settings.model, str) or not re.fullmatch(r"\w[!-~]*", settings.model):
        raise ValueError('model under [gate] must be the name of a model, such as "haiku"')
    return settings
