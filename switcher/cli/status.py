import os
from argparse import Namespace

from switcher.attention.board import summary
from switcher.catalog.catalog import Catalog


def run(_: Namespace) -> None:
    print(summary(Catalog(os.environ, with_text=False).quick().live))
