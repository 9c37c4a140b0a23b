import unittest

from tally.money import parse_amount


class ExactAmounts(unittest.TestCase):
    def test_loses_no_cent(self):
        self.assertEqual(parse_amount("19.99"), 1999)

    def test_refuses_an_exponent(self):
        with self.assertRaises(ValueError):
            parse_amount("1e3")
