"""Bank statements."""

from dataclasses import dataclass
from datetime import date

from .money import parse_amount

COLUMNS = ["date", "payee", "amount"]


class StatementError(Exception):
    def __init__(self, line, reason):
        super().__init__(f"line {line}: {reason}")
        self.line = line


@dataclass(frozen=True)
class Entry:
    day: date
    payee: str
    cents: int


def parse_statement(text):
    """The entries of a CSV statement, in the order of the file."""
    lines = text.split("\n")
    if lines[0].split(",") != COLUMNS:
        raise StatementError(1, "expected the columns " + ",".join(COLUMNS))
    entries = []
    for number, line in enumerate(lines[1:], start=2):
        if not line:
            continue
        try:
            day, payee, amount = line.split(",")
            entries.append(Entry(date.fromisoformat(day), payee, parse_amount(amount)))
        except ValueError as error:
            raise StatementError(number, error) from error
    return entries


def merge(first, second):
    """Two downloads from one account as one list, by date."""
    return sorted([*first, *second], key=lambda entry: entry.day)
