import unittest
from datetime import date

from tally.recurring import monthly


class MonthEndHeldOut(unittest.TestCase):
    def test_does_not_drift(self):
        self.assertEqual([day.day for day in monthly(date(2024, 1, 31), 5)], [31, 29, 31, 30, 31])

    def test_the_30th_is_not_the_month_end(self):
        self.assertEqual(monthly(date(2023, 11, 30), 5)[1:], [
            date(2023, 12, 30), date(2024, 1, 30), date(2024, 2, 29), date(2024, 3, 30),
        ])

    def test_2100_is_no_leap_year(self):
        self.assertEqual(monthly(date(2100, 1, 29), 2)[1], date(2100, 2, 28))

    def test_no_payments(self):
        self.assertEqual(monthly(date(2024, 1, 31), 0), [])
