import os
import sys
from argparse import Namespace

from switcher.cli.annotate import annotate
from switcher.cli.progress import progress_bar
from switcher.tags import Edit, parse_edit

_EXPLANATION = """\
The shell drops an unquoted # and all that follows it, so quote tags or write them with + and -:

  switcher tag +wip -old Token refresh bug      add a tag, drop one and set the title
  switcher tag '#wip -#old Token refresh bug'   the same

The title changes only when you type one. More: switcher tag --help"""


def run(arguments: Namespace) -> int:
    words = " ".join(arguments.words).strip()
    if words == "help":
        print(_EXPLANATION)
        return 0
    edit = parse_edit(words, from_shell=True)._replace(pinned=arguments.pin, hidden=arguments.hide)
    if arguments.own_title:
        edit = edit._replace(title=edit.title or "")
    if edit == Edit():
        print(f"switcher: no words, so nothing was changed. {_EXPLANATION}", file=sys.stderr)
        return 2
    with progress_bar() as progress:
        result = annotate(edit, arguments.session, os.environ, progress)
    print(result)
    return 0
