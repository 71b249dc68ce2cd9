"""Decoding JSON into the few fields that are wanted, whatever shape the others have."""

from typing import TypeVar

import msgspec

from switcher.agents.jsonl import leading_records


class Shape(msgspec.Struct, gc=False):
    """Give every field a default. What has no field is checked, but never turned into objects."""


Shaped = TypeVar("Shaped", bound=msgspec.Struct)


def fitted(shape: type[Shaped], value: object) -> Shaped | None:
    """The record, without any fields of an unexpected shape. None if it is no record at all."""
    if not isinstance(value, dict):
        return None
    return msgspec.convert({name: one for name, one in value.items() if _fits(shape, name, one)}, shape)


def _fits(shape: type[Shaped], name: str, field: object) -> bool:
    try:
        msgspec.convert({name: field}, shape)
    except msgspec.ValidationError:
        return False
    return True


def decoded(shape: type[Shaped], data: bytes) -> Shaped | None:
    """A whole document, or what can be salvaged of it."""
    try:
        return msgspec.json.decode(data, type=shape)
    except (ValueError, RecursionError):
        return next((fitted(shape, value) for value in leading_records(data)[0]), None)


def first_text(*values: object) -> str:
    for value in values:
        if isinstance(value, str):
            return value
    return ""
