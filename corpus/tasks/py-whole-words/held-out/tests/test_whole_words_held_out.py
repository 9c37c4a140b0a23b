import unittest

from tally.rules import categorise


class WholeWordsHeldOut(unittest.TestCase):
    def test_punctuation_separates(self):
        for payee in ["SQ*BAR-12", "Barber's bar", "POS_BAR_9"]:
            self.assertEqual(categorise(payee, {"bar": "drinks"}), "drinks", payee)

    def test_keywords_are_plain_text(self):
        self.assertEqual(categorise("DISNEY+ monthly", {"Disney+": "tv"}), "tv")
        self.assertEqual(categorise("axb", {"a.b": "web"}), "other")

    def test_accented_letters_and_digits_join(self):
        self.assertEqual(categorise("Café 7caf", {"caf": "food"}), "other")

    def test_first_of_equals(self):
        self.assertEqual(categorise("gas bar", {"bar": "drinks", "gas": "car"}), "drinks")
