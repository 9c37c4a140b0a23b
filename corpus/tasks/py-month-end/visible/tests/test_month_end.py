import unittest
from datetime import date

from tally.recurring import monthly


class MonthEnd(unittest.TestCase):
    def test_february(self):
        self.assertEqual(monthly(date(2023, 1, 31), 2), [date(2023, 1, 31), date(2023, 2, 28)])
