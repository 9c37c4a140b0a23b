import unittest

from tally.statement import merge

from .support import entry


class OverlappingDownloads(unittest.TestCase):
    def test_overlap(self):
        a, b, c = entry("2024-01-01"), entry("2024-01-02"), entry("2024-01-03")
        self.assertEqual(merge([a, b], [b, c]), [a, b, c])
