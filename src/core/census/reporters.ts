/** Words to append to environment variables, so that runners name every test. */
export const REPORTER_SWITCHES: Readonly<Record<string, string>> = {
  // Twice, to outweigh a `-q`. The `s` gives the reason when a whole module is skipped.
  PYTEST_ADDOPTS: '-vv -rfEs',
  // Unlike `-v`, this is known only to `go test`, so the other commands of `go` ignore it.
  GOFLAGS: '-test.v',
};

/** The switches that a command can take. Without its terminal plugin, pytest refuses every option that is about output. */
export function switchesFor(command: string): Readonly<Record<string, string>> {
  const { PYTEST_ADDOPTS: _, ...others } = REPORTER_SWITCHES;
  return /no:terminal\b/.test(command) ? others : REPORTER_SWITCHES;
}

export const CENSUS_FIX =
  'Have the command write a JUnit XML or TAP report, and name that file in a `report:` item under the validation.';
