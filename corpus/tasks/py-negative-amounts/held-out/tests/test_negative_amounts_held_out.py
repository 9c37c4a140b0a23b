import unittest

from tally.money import format_amount


class NegativeAmountsHeldOut(unittest.TestCase):
    def test_less_than_one(self):
        self.assertEqual(format_amount(-5), "-0.05")

    def test_thousands(self):
        self.assertEqual(format_amount(-123456789), "-1,234,567.89")

    def test_whole_and_zero(self):
        self.assertEqual([format_amount(-300), format_amount(0)], ["-3.00", "0.00"])
