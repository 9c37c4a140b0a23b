"""Bills that several people share."""


def split(cents, people):
    """What each person owes of a bill, by name."""
    if not people:
        raise ValueError("nobody to split between")
    return {person: round(cents / len(people)) for person in people}


def balances(bills):
    """What each person is owed (positive) or owes, from (payer, cents, people) bills."""
    result = {}
    for payer, cents, people in bills:
        result[payer] = result.get(payer, 0) + cents
        for person, share in split(cents, people).items():
            result[person] = result.get(person, 0) - share
    return result
