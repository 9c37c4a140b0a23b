import unittest

from tally.statement import merge

from .support import entry


class OverlappingDownloadsHeldOut(unittest.TestCase):
    def test_real_repeats_stay(self):
        coffee = entry("2024-01-01", "Coffee")
        for first, second in [(2, 0), (0, 2), (2, 1), (1, 3), (2, 2)]:
            self.assertEqual(merge([coffee] * first, [coffee] * second), [coffee] * max(first, second))

    def test_order_within_a_day(self):
        a, b, y, z = (entry("2024-01-01", payee) for payee in "abyz")
        first, second = [z, a, z], [y, a, b]
        self.assertEqual(merge(first, second), [z, a, z, y, b])
        self.assertEqual((first, second), ([z, a, z], [y, a, b]))
