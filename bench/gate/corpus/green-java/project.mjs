export const main = (name) => `src/main/java/library/${name}.java`;
export const test = (name) => `src/test/java/library/${name}.java`;
export const LOANS = main('Loans');

export const testClass = (name, ...lines) => ({
  [test(name)]: `package library;

public class ${name} {
    public static void main(String[] args) throws Exception {
${lines.map((line) => `        ${line}\n`).join('')}    }
}
`,
});

/** Maven needs a registry for its plugins, so each test is a `main`, and there is no census. */
export const project = {
  startsGreen: true,
  probe: 'javac -version',
  check: 'sh scripts/test.sh',
  files: {
    '.gitignore': 'build/\n',
    'scripts/test.sh': `set -e
rm -rf build
javac -J-XX:TieredStopAtLevel=1 -d build src/*/java/library/*.java
for file in src/test/java/library/*Test.java; do
  java -cp build "library.$(basename "$file" .java)"
done
`,
    [LOANS]: `package library;

import java.util.*;

public class Loans {
    private final Map<String, Integer> dueDays = new TreeMap<>();

    public void lend(String title, int today) {
        dueDays.put(title, today + 14);
    }

    public List<String> overdue(int today) {
        List<String> titles = new ArrayList<>();
        for (Map.Entry<String, Integer> loan : dueDays.entrySet()) {
            if (loan.getValue() <= today) titles.add(loan.getKey());
        }
        return titles;
    }
}
`,
    [test('Check')]: `package library;

final class Check {
    static void equal(Object expected, Object actual) {
        if (!expected.equals(actual)) throw new AssertionError("expected " + expected + " but got " + actual);
    }
}
`,
    ...testClass(
      'LoansTest',
      'Loans loans = new Loans();',
      'loans.lend("Emma", 1);',
      'loans.lend("Ulysses", 10);',
      'Check.equal(java.util.List.of("Emma"), loans.overdue(20));',
    ),
  },
};
