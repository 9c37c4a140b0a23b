import unittest

from tally.sharing import split


class FairSplitHeldOut(unittest.TestCase):
    def test_adds_up_and_is_even(self):
        for cents in range(60):
            for count in range(1, 8):
                people = list("gfedcba"[:count])
                shares = [split(cents, people)[person] for person in people]
                self.assertEqual(sum(shares), cents)
                self.assertLessEqual(max(shares) - min(shares), 1)
                self.assertEqual(shares, sorted(shares, reverse=True))

    def test_refund(self):
        self.assertEqual(split(-100, ["a", "b", "c"]), {"a": -34, "b": -33, "c": -33})
