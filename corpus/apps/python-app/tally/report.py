"""Totals, as lists of (label, cents) rows."""

from .money import format_amount
from .rules import categorise


def by_category(entries, rules):
    """The largest total first, and equal ones by name."""
    totals = {}
    for entry in entries:
        category = categorise(entry.payee, rules)
        totals[category] = totals.get(category, 0) + entry.cents
    return sorted(totals.items(), key=lambda row: (-row[1], row[0]))


def by_month(entries):
    """The earliest month first."""
    totals = {}
    for entry in entries:
        month = entry.day.strftime("%Y-%m")
        if month not in totals:
            totals[month] = 0
        totals[month] += entry.cents
    return sorted(totals.items())


def render(rows):
    return "".join(f"{label:<16}{format_amount(cents):>12}\n" for label, cents in rows)
