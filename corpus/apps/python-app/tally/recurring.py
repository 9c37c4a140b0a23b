"""Payments that repeat."""


def next_month(day):
    """The same day, a month later."""
    if day.month == 12:
        return day.replace(year=day.year + 1, month=1)
    return day.replace(month=day.month + 1)


def monthly(first, count):
    """The dates of `count` monthly payments, starting with `first`."""
    dates, day = [], first
    for _ in range(count):
        dates.append(day)
        day = next_month(day)
    return dates
