import os
from argparse import Namespace

from switcher.checkup import Findings, Level
from switcher.doctor import data, integrations
from switcher.errors import SwitcherError
from switcher.gate.readiness import gate_findings
from switcher.profiles.checkup import profile_findings
from switcher.text import printable

_CHECKS = (
    data.check_settings,
    integrations.check_tmux,
    integrations.check_wezterm,
    integrations.check_plugin,
    integrations.check_hooks,
    data.check_sessions,
    data.check_notes,
    data.check_resident,
    profile_findings,
    gate_findings,
)


def run(_: Namespace) -> int:
    failed = False
    for level, text in _findings():
        print(f"{level:8}{printable(text)}", flush=True)
        failed |= level is Level.PROBLEM
    return int(failed)


def _findings() -> Findings:
    for check in _CHECKS:
        try:
            yield from check(os.environ)
        except (SwitcherError, OSError) as error:
            yield Level.PROBLEM, str(error)
