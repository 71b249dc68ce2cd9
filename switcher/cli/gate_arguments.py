"""The options of `switcher gate`."""

from argparse import ArgumentParser


def add_gate_arguments(gate: ArgumentParser) -> None:
    gate.epilog = "With no action: says where the gate is on, and prints the held prompts that were not sent."
    actions = gate.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, purpose: str) -> ArgumentParser:
        return actions.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    on = action("on", "check prompts; some checks ask a small model, on your quota")
    for switch in on, action("off", "stop checking prompts"):
        where = switch.add_mutually_exclusive_group()
        where.add_argument(
            "--here", dest="project", action="store_const", const=".", help="only this project"
        )
        where.add_argument("--project", nargs="?", const=".", metavar="DIR", help="only the project in DIR")

    check = action("check", "explain what would happen to a prompt, without acting")
    check.add_argument("prompt", nargs="+", metavar="PROMPT", help="- reads it from standard input")
    check.add_argument("--session", metavar="ID", help="default: the one that calls this, or is in this pane")
    check.add_argument("--json", action="store_true", help="print verdict, reason and asked_model as JSON")

    action("prompt", "print the newest held prompt that was not sent, and nothing else")

    measure = action("measure", "try the gate, model included, on your own sessions")
    measure.add_argument("--calls", type=int, default=30, metavar="N", help="most model calls (default: 30)")
    measure.add_argument("--json", action="store_true", help="print the counts as JSON")
