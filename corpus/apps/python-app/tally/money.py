"""Amounts of money, as whole cents."""


def parse_amount(text):
    """The cents in a text such as '1,250.50'. Raises ValueError if it is no amount."""
    return int(float(text.replace(",", "")) * 100)


def format_amount(cents):
    """The text for an amount, such as '1,250.50'."""
    return f"{cents // 100:,}.{cents % 100:02d}"
