"""The options of `switcher gate`."""

from argparse import ArgumentParser


def add_gate_arguments(gate: ArgumentParser) -> None:
    gate.add_subparsers(dest="action", metavar="ACTION")
