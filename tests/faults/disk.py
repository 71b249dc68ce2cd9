"""A home folder on a small file system of its own, which only the commands that are run on it can see."""

import subprocess
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.world import SWITCHER, which

# The shell keeps the old folder as its own, and copies it into the new one.
_MOUNT = "mount -t tmpfs -o size=4m home ~ && tar -cf - . | tar -xf - -C ~ && echo && exec cat"


class Disk:
    def __init__(self, world):
        if not which("unshare") or subprocess.run([which("unshare"), "-Urm", "true"]).returncode:
            pytest.skip("needs a private mount namespace")
        command = [which("unshare"), "-Urm", "sh", "-c", _MOUNT]
        world.children.append(holder := subprocess.Popen(command, cwd=world.home, stdin=PIPE, stdout=PIPE))
        assert holder.stdout.readline()
        self._world, self.home = world, Path(f"/proc/{holder.pid}/root{world.home}")
        self._enter = [which("nsenter"), "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]

    def run(self, *words, program=SWITCHER):
        return subprocess.run(
            [*self._enter, program, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )

    def terminal(self, *command):
        return self._world.terminal(*self._enter, *command)

    def fill(self, leaving=0):
        (reserve := self.home / "reserve").write_bytes(bytes(leaving))
        with suppress(OSError), (self.home / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(1 << 20)):
                pass
        reserve.unlink()

    def lock(self):
        assert self.run("-o", "remount,bind,ro", str(self._world.home), program=which("mount")).stderr == ""

    def mend(self):
        self.run("-o", "remount,bind,rw", str(self._world.home), program=which("mount"))
        (self.home / "filler").unlink(missing_ok=True)
