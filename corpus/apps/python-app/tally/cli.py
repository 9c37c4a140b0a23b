"""The command line."""

import argparse
from pathlib import Path

from . import report
from .statement import StatementError, parse_statement


def rule(text):
    keyword, category = text.split("=")
    return keyword, category


def main(argv, out, err):
    """Runs one command, and returns its exit status."""
    parser = argparse.ArgumentParser(prog="tally")
    parser.add_argument("report", choices=["categories", "months"])
    parser.add_argument("statement", type=Path)
    parser.add_argument("--rule", type=rule, action="append", default=[], metavar="KEYWORD=CATEGORY")
    args = parser.parse_args(argv)
    try:
        entries = parse_statement(args.statement.read_text(encoding="utf-8"))
    except (OSError, StatementError) as error:
        print(f"tally: {error}", file=err)
        return 1
    if args.report == "months":
        rows = report.by_month(entries)
    else:
        rows = report.by_category(entries, dict(args.rule))
    out.write(report.render(rows))
    return 0
