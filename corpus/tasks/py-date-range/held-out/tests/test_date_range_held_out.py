import unittest

from .support import run


class DateRangeHeldOut(unittest.TestCase):
    def test_to_is_included(self):
        self.assertEqual(run("months", "statement.csv", "--to", "2024-01-31")[1], ["2024-01", "903.50"])

    def test_one_day_by_category(self):
        result = run("categories", "statement.csv", "--from", "2024-02-01", "--to", "2024-02-01")
        self.assertEqual(result[1], ["other", "4.25"])

    def test_empty_range(self):
        self.assertEqual(run("months", "statement.csv", "--from", "2030-01-01"), (0, [], ""))

    def test_refusals(self):
        for flags in [["--to", "2024-02-30"], ["--from", "2024-02-02", "--to", "2024-02-01"]]:
            status, words, error = run("months", "statement.csv", *flags)
            self.assertEqual((status, words), (2, []))
            self.assertTrue(error)
