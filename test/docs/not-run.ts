/** The shell lines of the docs that no walk runs, each with its reason. Those of `assay` are still parsed. */
const NOT_RUN = [
  [/^npm (install -g|link|pack)\b|^git clone /, 'It needs the network, or installs for the whole machine.'],
  [/^cd /, 'A walk starts in the project.'],
  [/^npm (ci|start|test)\b|^npx vitest |^\.ci\/run$/, 'It builds or tests this checkout.'],
  [/^npm run /, 'It is a script of this checkout; test/docs/examples.test.ts checks that it exists.'],
];

export const isRun = (line) => !NOT_RUN.some(([pattern]) => pattern.test(line));

/** Pages whose blocks are not walked. */
export const NOT_WALKED = {
  'docs/command-reference.md': 'Its examples come from the catalogue, and test/docs.test.ts parses each.',
};
