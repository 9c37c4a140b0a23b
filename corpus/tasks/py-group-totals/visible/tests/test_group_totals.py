import unittest

from tally import report

from .support import entry


class GroupTotals(unittest.TestCase):
    def test_by_payee(self):
        entries = [entry("2024-01-01", "a", 1), entry("2024-01-02", "b", 2), entry("2024-01-03", "a", 4)]
        self.assertEqual(report.totals_by(entries, lambda each: each.payee), {"a": 5, "b": 2})
