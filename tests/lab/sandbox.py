"""Run COMMAND with the real Claude Code client on PATH, cut off from everything.

    python -m tests.lab.sandbox -- sh -c 'cd ~/app && claude -p "MOCK_SAY hi"'
    python -m tests.lab.sandbox --home build/lab -- python -m pytest tests/real_client

COMMAND starts in the current directory, inside private network, pid and mount
namespaces (Linux only), with an emptied environment (PATH is kept) and a private
/tmp. The rest of the file system stays visible and writable. Inside:

  HOME=/tmp/home     first-run, API-key and trust questions already answered
  ~/app, ~/api       trusted git repositories (branches main and feat/login)
  ~/.claude-b        a second ready profile, for CLAUDE_CONFIG_DIR
  $MOCK_API_LOG      one JSON line per request; see mock_api.py --help for the
                     marker words that script the model

With --others, Codex CLI, Gemini CLI and opencode are on PATH too (about 1 GB), and
$OTHER_MODELS_URL is their model; other_clients.py points a home at it.

For the interactive client, have COMMAND drive tmux (its socket is private too):

    tmux new -d -x 120 -y 40 -c ~/app claude      # wait for "for shortcuts"
    tmux send-keys -l 'MOCK_ASK'; sleep 0.5; tmux send-keys Enter

Every process started inside ends when COMMAND does. The exit status is
COMMAND's, or 77 if the lab cannot be set up here (a test suite may skip on it).
The client is installed by npm on first use, the only step that needs a network.
"""

import argparse
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = Path("/tmp/home")
KEY = "made-up-lab-key"
VERSION = "2.1.358"
OTHERS = ["@openai/codex@0.177.4", "@google/gemini-cli@0.72.0", "opencode-ai@1.19.5"]
PROJECTS = {"app": "main", "api": "feat/login"}


def give_up(why):
    print(f"sandbox: {why}", file=sys.stderr)
    sys.exit(77)


def install(prefix, packages):
    if not (prefix / "installed").exists():
        command = ["npm", "install", "--prefix", str(prefix), *packages]
        if not shutil.which("npm") or subprocess.run(command, stdout=sys.stderr).returncode:
            give_up("could not install the client with npm")
        (prefix / "installed").touch()
    return prefix


def outside(args):
    unshare = ["unshare", "-pfn", "--mount-proc", "--kill-child"] + (
        ["--map-root-user"] if os.geteuid() else []
    )
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        give_up("cannot create namespaces with unshare")
    packages = [f"@anthropic-ai/claude-code@{args.client_version}", *(OTHERS if args.others else [])]
    versions = "+".join(package.rpartition("@")[2] for package in packages)
    client = install(args.cache.resolve() / versions, packages)
    env = {
        "HOME": str(HOME),
        "USER": "dev",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "PATH": f"/tmp/client/node_modules/.bin:{os.environ['PATH']}",
        "ANTHROPIC_API_KEY": KEY,
        "MOCK_API_LOG": str(HOME / "mock-api.jsonl"),
        "CLAUDE_LAB": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    }
    env |= {name: os.environ[name] for name in ["SWITCHER_TEST_STRICT"] if name in os.environ}
    pairs = [f"{name}={value}" for name, value in env.items()] + args.env
    with tempfile.TemporaryDirectory(prefix="claude-lab-") as scratch:
        home = (args.home or Path(scratch)).resolve()
        if home == Path.home().resolve():
            give_up("--home must not be your real home directory")
        home.mkdir(parents=True, exist_ok=True)
        again = [sys.executable, str(HERE / "sandbox.py"), "--inside", str(client), "--home", str(home)]
        again += ["--bodies"] * args.bodies + ["--others"] * args.others
        return subprocess.run([*unshare, "env", "-i", *pairs, *again, "--", *args.command]).returncode


def private_tmp(home, client):
    """Replace /tmp, carrying over the directories this run needs."""
    cwd = Path.cwd()
    keep = {
        path: path
        for path in sorted({cwd, HERE, Path(sys.prefix), Path(sys.base_prefix)})
        if Path("/tmp") in path.parents
    }
    keep |= {HOME: home, Path("/tmp/client"): client}
    handles = {target: os.open(source, os.O_RDONLY) for target, source in keep.items()}
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/tmp"], check=True)
    for target, fd in handles.items():
        target.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", "-c", "--bind", f"/proc/self/fd/{fd}", target], pass_fds=[fd], check=True)
        os.close(fd)
    os.chdir(cwd)


def prepare_home(home):
    """Write what is missing, so that a kept --home can be used again."""
    state = {
        "hasCompletedOnboarding": True,
        "hasSeenAutoDefaultNudge": True,
        "customApiKeyResponses": {"approved": [os.environ["ANTHROPIC_API_KEY"][-20:]], "rejected": []},
        "projects": {
            str(path): {"hasTrustDialogAccepted": True} for path in [home, *map(home.joinpath, PROJECTS)]
        },
    }
    settings = {"permissions": {"defaultMode": "default", "allow": ["Bash(sleep *)"]}}
    files = {
        ".claude.json": json.dumps(state),
        ".claude/settings.json": json.dumps(settings),
        ".claude-b/.claude.json": json.dumps(state),
        ".claude-b/settings.json": json.dumps(settings),
        ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
    } | {f"{name}/README.md": "hello\n" for name in PROJECTS}
    for name, content in files.items():
        if not (home / name).exists():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text(content)
    for name, branch in PROJECTS.items():
        if not (home / name / ".git").exists():
            script = f"git init -qb {branch} && git add . && git commit -qm start"
            subprocess.run(script, shell=True, cwd=home / name, check=True)


def inside(args):
    if os.getpid() != 1:
        give_up("--inside is only for the sandbox itself")
    with socket.socket() as s:  # the same as: ip link set lo up
        fcntl.ioctl(s, 0x8914, struct.pack("16sH22x", b"lo", 0x41))
    private_tmp(args.home, args.inside)
    prepare_home(HOME)
    mock = [sys.executable, HERE / "mock_api.py", "--log", os.environ["MOCK_API_LOG"]]
    mock = subprocess.Popen(mock + (["--bodies"] if args.bodies else []), stdout=subprocess.PIPE, text=True)
    os.environ["ANTHROPIC_BASE_URL"] = mock.stdout.readline().strip() or give_up("the mock did not start")
    if args.others:
        os.environ["OTHER_MODELS_LOG"] = log = str(HOME / "other-models.jsonl")
        mock = subprocess.Popen(
            [sys.executable, HERE / "other_models.py", log], stdout=subprocess.PIPE, text=True
        )
        os.environ["OTHER_MODELS_URL"] = mock.stdout.readline().strip() or give_up("the mock did not start")
    if not shutil.which(args.command[0]):
        sys.exit(f"sandbox: command not found: {args.command[0]}")
    child = subprocess.Popen(args.command)
    while True:  # as pid 1, also reap orphans, so that ended processes really disappear
        pid, status = os.wait()
        if pid == child.pid:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code


def main():
    cache = os.environ.get("CLAUDE_LAB_CACHE") or HERE.parents[1] / "build/claude"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--home", type=Path, metavar="DIR", help="keep the lab's HOME here (default: thrown away)"
    )
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        default=cache,
        help="where the client is installed (default: $CLAUDE_LAB_CACHE or build/claude)",
    )
    parser.add_argument("--client-version", default=VERSION, metavar="V", help="default: %(default)s")
    parser.add_argument(
        "--env", action="append", default=[], metavar="NAME=VALUE", help="set a variable inside"
    )
    parser.add_argument("--bodies", action="store_true", help="log whole request bodies too")
    parser.add_argument("--others", action="store_true", help="add Codex CLI, Gemini CLI and opencode")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("command", nargs="+", metavar="COMMAND")
    args = parser.parse_args()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:  # unwinding takes the namespace down too
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    return inside(args) if args.inside else outside(args)


if __name__ == "__main__":
    sys.exit(main())
