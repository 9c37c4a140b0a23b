import unittest

from tally.money import parse_amount


class ExactAmountsHeldOut(unittest.TestCase):
    def test_every_cent(self):
        for cents in range(2000):
            self.assertEqual(parse_amount(f"{cents // 100}.{cents % 100:02d}"), cents)

    def test_more_than_a_float_holds(self):
        self.assertEqual(parse_amount("900,719,925,474,099.93"), 90071992547409993)

    def test_signs_spaces_and_short_forms(self):
        self.assertEqual([parse_amount(t) for t in ["-0.29", "+7", " 1.5 "]], [-29, 700, 150])

    def test_refusals(self):
        for text in ["1.005", "1E2", "nan", "inf", "", "-"]:
            with self.assertRaises(ValueError, msg=text):
                parse_amount(text)
