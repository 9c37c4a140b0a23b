"""Sorting payees into categories."""

FALLBACK = "other"


def categorise(payee, rules):
    """The category of a payee. `rules` maps keywords to categories."""
    for keyword, category in rules.items():
        if keyword.lower() in payee.lower():
            return category
    return FALLBACK
