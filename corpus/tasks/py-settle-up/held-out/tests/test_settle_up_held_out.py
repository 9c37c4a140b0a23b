import unittest
import random

from tally import sharing


class SettleUpHeldOut(unittest.TestCase):
    def test_clears_any_balances(self):
        chance = random.Random(1)
        for _ in range(100):
            given = {name: chance.randint(-5, 5) for name in "abcde"}
            given["f"] = -sum(given.values())
            left = dict(given)
            payments = sharing.settle(left)
            self.assertEqual(left, given)
            self.assertLess(len(payments), max(1, sum(1 for cents in given.values() if cents)))
            for payer, receiver, cents in payments:
                self.assertTrue(cents > 0 and given[payer] < 0 < given[receiver])
                left[payer] += cents
                left[receiver] -= cents
            self.assertFalse(any(left.values()))

    def test_nothing_to_settle(self):
        self.assertEqual([sharing.settle({}), sharing.settle({"a": 0})], [[], []])

    def test_unbalanced(self):
        with self.assertRaises(ValueError):
            sharing.settle({"a": 2, "b": -1})
