import unittest

from .support import run


class DateRange(unittest.TestCase):
    def test_from(self):
        self.assertEqual(run("months", "statement.csv", "--from", "2024-02-01"), (0, ["2024-02", "904.25"], ""))
