import unittest
from datetime import date

from tally.money import format_amount, parse_amount
from tally.recurring import monthly
from tally.rules import categorise
from tally.sharing import balances
from tally.statement import StatementError, merge, parse_statement

from .support import entry, run


class Tally(unittest.TestCase):
    def test_reads_and_writes_amounts(self):
        self.assertEqual(parse_amount("1,250.50"), 125050)
        self.assertEqual(format_amount(125005), "1,250.05")

    def test_balances_shared_bills(self):
        self.assertEqual(balances([("a", 900, ["a", "b", "c"])]), {"a": 600, "b": -300, "c": -300})

    def test_repeats_over_new_year(self):
        self.assertEqual(monthly(date(2023, 12, 5), 2), [date(2023, 12, 5), date(2024, 1, 5)])

    def test_categorises_in_any_case(self):
        self.assertEqual(categorise("CORNER COFFEE", {"coffee": "eating-out"}), "eating-out")
        self.assertEqual(categorise("Rent", {}), "other")

    def test_names_the_bad_line(self):
        with self.assertRaises(StatementError) as caught:
            parse_statement("date,payee,amount\n2024-01-01,Shop,1.00\nsoon,Shop,1.00\n")
        self.assertEqual(caught.exception.line, 3)

    def test_merges_by_date(self):
        early, late = entry("2024-01-01"), entry("2024-01-02")
        self.assertEqual(merge([late], [early]), [early, late])

    def test_reports_months(self):
        self.assertEqual(run("months", "statement.csv"), (0, ["2024-01", "903.50", "2024-02", "904.25"], ""))

    def test_reports_categories(self):
        _, words, _ = run("categories", "statement.csv", "--rule", "coffee=eating-out")
        self.assertEqual(words, ["other", "1,800.00", "eating-out", "7.75"])

    def test_reports_a_missing_file(self):
        self.assertEqual(run("months", "missing.csv")[0], 1)
