"""Changing which sessions the list shows, and how."""

import os

from switcher.ui.state import Picker


def toggle_project(picker: Picker) -> None:
    caller = picker.caller
    if picker.project:
        picker.project = None
    else:
        picker.project = picker.projects.root(caller.host.folder(caller) if caller.host else os.getcwd())
    _sort_again(picker)


def toggle_grouping(picker: Picker) -> None:
    picker.grouped = not picker.grouped
    _sort_again(picker)


def toggle_everything(picker: Picker) -> None:
    picker.everything = not picker.everything
    _sort_again(picker)


def _sort_again(picker: Picker) -> None:
    picker.sort_again(keeping=picker.selected.id if picker.moved and picker.selected else None)
