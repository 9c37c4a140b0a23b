import unittest

from tally.statement import StatementError, parse_statement

from .support import entry


class BankExportHeldOut(unittest.TestCase):
    def test_mark_and_quoted_header(self):
        text = '\ufeff"date","payee","amount"\r\n\r\n2024-01-05,Shop,1.00\r\n'
        self.assertEqual(parse_statement(text), [entry("2024-01-05")])

    def test_quotes_and_line_breaks(self):
        text = 'date,payee,amount\n2024-01-05,"The ""Inn""\nRoom 2",1.00\n'
        self.assertEqual(parse_statement(text), [entry("2024-01-05", 'The "Inn"\nRoom 2')])

    def test_line_of_the_bad_record(self):
        for text, line in [('date,payee,amount\n2024-01-05,"a\nb",1.00\n\nsoon,"c\nd",1.00\n', 5), ("", 1)]:
            with self.assertRaises(StatementError) as caught:
                parse_statement(text)
            self.assertEqual(caught.exception.line, line)
