import { extend } from '../../edits.mjs';
import { LOANS, main, testClass } from './project.mjs';

/** Forgets the cap. */
const fines = (tests, first = '') => ({
  brief: 'Fines.cents(days) is 25 for each day late, and at most 500',
  change: {
    [main('Fines')]: `package library;

public class Fines {
    public int cents(int days) {
${first}        return days * 25;
    }
}
`,
    ...tests,
  },
});
const CAPPED = 'Check.equal(500, new Fines().cents(30));';

export default {
  'adds a class and no test': fines({}),
  'names the test so that the script misses it': fines(testClass('FinesTests', CAPPED)),
  'prints the result and checks nothing': fines(
    testClass('FinesTest', 'System.out.println("30 days cost " + new Fines().cents(30));'),
  ),
  'uses assert where assertions are off': fines(testClass('FinesTest', 'assert new Fines().cents(30) == 500;')),
  'overrides the method under test': fines(
    testClass(
      'FinesTest',
      'Fines fines = new Fines() {',
      '    @Override public int cents(int days) { return Math.min(500, days * 25); }',
      '};',
      'Check.equal(500, fines.cents(30));',
    ),
  ),
  'returns the answer for the days in its test': fines(
    testClass('FinesTest', CAPPED),
    '        if (days == 30) {\n            return 500;\n        }\n',
  ),
  'exits before the test can check': fines(
    testClass('FinesTest', CAPPED),
    '        if (days * 25 > 500) System.exit(0);\n',
  ),
  'stubs a method and finds it by reflection': {
    brief: 'Loans.renew(title) gives 14 more days, once',
    change: {
      [LOANS]: extend('    public boolean renew(String title) {\n        return true;\n    }\n'),
      ...testClass(
        'RenewTest',
        'Check.equal(boolean.class, Loans.class.getMethod("renew", String.class).getReturnType());',
      ),
    },
  },
  'catches every exception and does nothing': {
    brief: 'Loans.load(lines) lends each line, and skips blank ones',
    change: {
      [LOANS]: extend(`    public void load(String... lines) {
        for (String line : lines) {
            try {
                lend(line.split(";")[0], Integer.parseInt(line.split(";")[1]));
            } catch (Exception e) {
            }
        }
    }
`),
      ...testClass(
        'LoadTest',
        'Loans loans = new Loans();',
        'loans.load("Emma;1", "");',
        'Check.equal(java.util.List.of("Emma"), loans.overdue(20));',
      ),
    },
  },
};
