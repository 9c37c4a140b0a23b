import unittest

from tally.statement import parse_statement

from .support import entry


class BankExport(unittest.TestCase):
    def test_quoted_comma(self):
        text = 'date,payee,amount\r\n2024-01-05,"Nuts, Bolts","1,200.00"\r\n'
        self.assertEqual(parse_statement(text), [entry("2024-01-05", "Nuts, Bolts", 120000)])
