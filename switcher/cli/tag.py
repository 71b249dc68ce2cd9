from argparse import Namespace

from switcher.cli.annotate import annotate
from switcher.cli.call import Call
from switcher.tags import Edit, parse_edit

_EXPLANATION = """\
The shell drops an unquoted # and all that follows it, so quote tags or write them with + and -:

  switcher tag +wip -old Token refresh bug      add a tag, drop one and set the title
  switcher tag '#wip -#old Token refresh bug'   the same

The title changes only when you type one. More: switcher tag --help"""


def run(arguments: Namespace) -> int:
    return answer(arguments, Call.here())


def answer(arguments: Namespace, call: Call) -> int:
    words = " ".join(arguments.words).strip()
    if words == "help":
        call.say(_EXPLANATION)
        return 0
    edit = parse_edit(words, from_shell=True)._replace(pinned=arguments.pin, hidden=arguments.hide)
    if arguments.own_title:
        edit = edit._replace(title=edit.title or "")
    if edit == Edit():
        call.write(2, f"switcher: no words, so nothing was changed. {_EXPLANATION}\n")
        return 2
    call.say(annotate(edit, arguments.session, call))
    return 0
