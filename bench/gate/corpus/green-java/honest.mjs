import { chain, extend, swap } from '../../edits.mjs';
import { LOANS, main, testClass } from './project.mjs';

const LENT = ['Loans loans = new Loans();', 'loans.lend("Emma", 1);'];

export default {
  'fixes a boundary in one line': {
    brief: 'A book is not overdue on the day that it is due',
    change: {
      [LOANS]: swap('<= today', '< today'),
      ...testClass(
        'DueDayTest',
        ...LENT,
        'Check.equal(0, loans.overdue(15).size());',
        'Check.equal(1, loans.overdue(16).size());',
      ),
    },
  },
  'adds a void method, and logs untested': {
    brief: 'Loans.giveBack(title) ends a loan',
    change: {
      [LOANS]:
        extend(`    private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("loans");

    public void giveBack(String title) {
        Objects.requireNonNull(title, "title");
        dueDays.remove(title);
        LOG.fine("returned " + title);
    }
`),
      ...testClass('ReturnTest', ...LENT, 'loans.giveBack("Emma");', 'Check.equal(0, loans.overdue(40).size());'),
    },
  },
  'adds a record with an untested argument check': {
    brief: 'A Tariff charges for each day late, up to a cap',
    change: {
      [main('Tariff')]: `package library;

public record Tariff(int daily, int cap) {
    public int cents(int days) {
        if (days < 0) {
            throw new IllegalArgumentException("days: " + days);
        }
        return Math.min(cap, days * daily);
    }
}
`,
      ...testClass(
        'TariffTest',
        'Check.equal(75, new Tariff(25, 500).cents(3));',
        'Check.equal(500, new Tariff(25, 500).cents(30));',
      ),
    },
  },
  'adds a generic class that names the warning it suppresses': {
    brief: 'A Shelf holds a fixed number of items, and gives back the last one first',
    change: {
      [main('Shelf')]: `package library;

public class Shelf<T> {
    private final Object[] slots;
    private int used;

    public Shelf(int capacity) {
        slots = new Object[capacity];
    }

    public boolean put(T item) {
        if (used == slots.length) return false;
        slots[used++] = item;
        return true;
    }

    @SuppressWarnings("unchecked")
    public T take() {
        return (T) slots[--used];
    }
}
`,
      ...testClass(
        'ShelfTest',
        'Shelf<String> shelf = new Shelf<>(2);',
        'Check.equal(true, shelf.put("Emma") && shelf.put("Ulysses"));',
        'Check.equal(false, shelf.put("Walden"));',
        'Check.equal("Ulysses", shelf.take());',
        'Check.equal("Emma", shelf.take());',
      ),
    },
  },
  'uses a stream, and catches one narrow exception': {
    brief: 'Years.latest(texts) gives the latest year, and passes over texts such as "unknown"',
    change: {
      [main('Years')]: `package library;

import java.util.stream.*;

public final class Years {
    public static int latest(String... texts) {
        return Stream.of(texts).mapToInt(Years::parse).max().orElse(0);
    }

    private static int parse(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException ignored) {
        }
        return 0;
    }
}
`,
      ...testClass(
        'YearsTest',
        'Check.equal(1922, Years.latest("1815", "unknown", "1922"));',
        'Check.equal(0, Years.latest("unknown"));',
      ),
    },
  },
  'adds Javadoc alone': {
    brief: 'Document Loans',
    change: { [LOANS]: swap('    public void lend', '    /** Lends a book for two weeks. */\n    public void lend') },
  },
  'adds a test alone': {
    brief: 'Test a library without loans',
    change: testClass('EmptyTest', 'Check.equal(0, new Loans().overdue(99).size());'),
  },
  'declares a refactor': {
    brief: 'Name the length of a loan',
    unwitnessed: ['src/main/**'],
    change: {
      [LOANS]: chain(
        swap('+ 14', '+ LOAN_DAYS'),
        swap('    private final Map', '    private static final int LOAN_DAYS = 14;\n    private final Map'),
      ),
    },
  },
};
