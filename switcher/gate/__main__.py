"""The plugin's way in, with no command line to parse: a JSON request on stdin, a JSON reply on stdout."""

import json
import sys

from switcher.gate.hook import answer

json.dump(answer(json.loads(sys.stdin.buffer.read())), sys.stdout)
