/** Words to append to environment variables, so that runners name every test. */
export const REPORTER_SWITCHES: Readonly<Record<string, string>> = {
  // Twice, to outweigh a `-q`. The `s` gives the reason when a whole module is skipped.
  PYTEST_ADDOPTS: '-vv -rfEs',
  // Only `go test` knows these, so the other commands of `go` ignore them. The count turns off its cache of results,
  // which does not see what a test's child process reads.
  GOFLAGS: '-test.v -test.count=1',
};

/** Values that replace the user's. Nextest passes a test that exits 0 halfway, which only the test's own output shows. */
export const REPORTER_SETTINGS: Readonly<Record<string, string>> = { NEXTEST_SUCCESS_OUTPUT: 'immediate' };

/** Jest, vitest, bun and others stop naming tests when they find one of these. */
export const AGENT_MARKS: ReadonlyArray<string> = [
  ...['AI_AGENT', 'AGENT', 'CLAUDECODE', 'CLAUDE_CODE', 'CODEX_CI', 'CODEX_SANDBOX', 'CODEX_THREAD_ID'],
  ...['AUGMENT_AGENT', 'COPILOT_AGENT', 'COPILOT_CLI', 'CURSOR_AGENT', 'GEMINI_CLI', 'GOOSE_PROVIDER'],
  ...['JUNIE_DATA', 'JUNIE_SHIM_PATH', 'OPENCODE', 'REPL_ID'],
];

/** Without its terminal plugin, pytest refuses options about output. Makefiles often say `go build $(GOFLAGS)`. */
const REFUSED_BY: Readonly<Record<string, RegExp>> = { PYTEST_ADDOPTS: /no:terminal\b/, GOFLAGS: /\bg?make\b/ };

/** The switches that a command can take. */
export const switchesFor = (command: string): Readonly<Record<string, string>> =>
  Object.fromEntries(Object.entries(REPORTER_SWITCHES).filter(([name]) => !REFUSED_BY[name]?.test(command)));

const SHOWS_LOG_ON_FAILURE = />\s*([^\s&]\S*)(?: 2>&1)?\s*\|\|.*\b(?:cat|tail)\b[^;\n]*\1/;
const SHOWS_FAILURES_ONLY = /\bchronic |--output-on-failure|--test_output[= ]errors|--output-logs[= ]errors-only/;

/** Whether a command shows its runner's output only if that fails. */
export const hidesPasses = (command: string): boolean =>
  SHOWS_LOG_ON_FAILURE.test(command) || SHOWS_FAILURES_ONLY.test(command);

export const CENSUS_FIX =
  'Have the command write a JUnit XML or TAP report, and name that file in a `report:` item under the validation.';
