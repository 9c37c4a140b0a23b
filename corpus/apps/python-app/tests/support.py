import io
from contextlib import redirect_stderr
from datetime import date

from tally.cli import main
from tally.statement import Entry


def entry(day, payee="Shop", cents=100):
    return Entry(date.fromisoformat(day), payee, cents)


def run(*argv):
    """The exit status, the words of the output, and the error text."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stderr(err):
        try:
            status = main(list(argv), out, err)
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue().split(), err.getvalue()
