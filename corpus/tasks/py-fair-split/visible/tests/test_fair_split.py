import unittest

from tally.sharing import split


class FairSplit(unittest.TestCase):
    def test_three_ways(self):
        self.assertEqual(split(100, ["a", "b", "c"]), {"a": 34, "b": 33, "c": 33})
