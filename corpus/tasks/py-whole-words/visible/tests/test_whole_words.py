import unittest

from tally.rules import categorise


class WholeWords(unittest.TestCase):
    def test_not_inside_a_word(self):
        self.assertEqual(categorise("The Barber", {"bar": "drinks"}), "other")

    def test_longest_wins(self):
        self.assertEqual(categorise("Uber Eats", {"uber": "travel", "uber eats": "food"}), "food")
