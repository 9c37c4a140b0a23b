import unittest

from tally import sharing


class SettleUp(unittest.TestCase):
    def test_two_people(self):
        self.assertEqual(sharing.settle({"a": 300, "b": -300}), [("b", "a", 300)])
