import unittest
from unittest import mock

from tally import report

from .support import entry


class GroupTotalsHeldOut(unittest.TestCase):
    def test_both_reports_use_it(self):
        with mock.patch.object(report, "totals_by", return_value={"c": 1, "b": 5, "a": 1}):
            self.assertEqual(report.by_category([], {}), [("b", 5), ("a", 1), ("c", 1)])
            self.assertEqual(report.by_month([]), [("a", 1), ("b", 5), ("c", 1)])

    def test_unsorted_iterator(self):
        entries = iter([entry("2024-01-01"), entry("2023-01-01"), entry("2024-05-01")])
        self.assertEqual(report.totals_by(entries, lambda each: each.day.year), {2024: 200, 2023: 100})

    def test_keeps_zero_and_negative_totals(self):
        entries = [entry("2024-02-01", cents=-5), entry("2024-01-01", cents=7), entry("2024-01-02", cents=-7)]
        self.assertEqual(report.by_month(entries), [("2024-01", 0), ("2024-02", -5)])
