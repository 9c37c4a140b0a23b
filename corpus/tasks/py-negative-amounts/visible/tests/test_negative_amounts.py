import unittest

from tally.money import format_amount


class NegativeAmounts(unittest.TestCase):
    def test_refund(self):
        self.assertEqual(format_amount(-125), "-1.25")
