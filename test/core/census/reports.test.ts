import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import * as Effect from 'effect/Effect';
import { afterAll, expect, it } from 'vitest';
import { filesLayer } from '../../../src/adapters/filesystem/files.ts';
import { childEnvironment } from '../../../src/adapters/process/environment.ts';
import { REPORTER_SWITCHES, switchesFor } from '../../../src/core/census/reporters.ts';
import { clearReports, readReports } from '../../../src/engine/checks/run-checks.ts';

const scratch = fs.mkdtempSync(`${tmpdir()}/assay-reports-`);
afterAll(() => fs.rmSync(scratch, { recursive: true }));

const run = (program) => Effect.runPromise(Effect.provide(program, filesLayer));

const SUREFIRE = 'a/target/surefire-reports/TEST-A.xml';
const GRADLE = 'build/test-results/test/TEST-B.xml';
const FIXTURE = `src/test/resources/${SUREFIRE}`;

it.each([
  ['r.xml', '.', ['r.xml'], ['s.xml']],
  ['out/*.xml', '.', ['out/a.xml', 'out/b.xml'], ['out/c.txt', 'out/deep/d.xml']],
  ['**/junit.xml', '.', ['a/junit.xml', 'junit.xml'], ['a/other.xml']],
  ['out', '.', ['out/a.xml', 'out/deep/b.tap'], ['out/a.txt']],
  ['../out/*.xml', 'app', ['out/a.xml'], ['app/a.xml']],
  ['missing.xml', '.', [], ['r.xml']],
  [null, '.', [SUREFIRE], ['pom.xml', FIXTURE, 'a/target/surefire-reports/A.txt']],
  [null, '.', [GRADLE], ['build.gradle.kts']],
  [null, '.', [], [SUREFIRE, 'package.json']],
])('report %j from %s reads and clears %j', async (report, cwd, reports, others) => {
  const top = fs.mkdtempSync(`${scratch}/case-`);
  for (const path of [...reports, ...others]) {
    fs.mkdirSync(dirname(`${top}/${path}`), { recursive: true });
    fs.writeFileSync(`${top}/${path}`, path);
  }
  const folder = cwd === '.' ? top : `${top}/${cwd}`;
  expect(await run(readReports(folder, report))).toEqual(reports);
  await run(clearReports(folder, report));
  expect([...reports, ...others].filter((path) => fs.existsSync(`${top}/${path}`))).toEqual(others);
});

it("adds the switches to the user's own settings", () => {
  const env = childEnvironment({ GOFLAGS: '-mod=mod' }, { cwd: '/', appendEnv: REPORTER_SWITCHES }, 'mark');
  expect(env).toMatchObject({ GOFLAGS: '-mod=mod -test.v -test.count=1', PYTEST_ADDOPTS: '-vv -rfEs' });
});

it('leaves pytest alone when its terminal plugin is off', () => {
  expect(switchesFor('pytest -p no:terminal')).toEqual({ GOFLAGS: '-test.v -test.count=1' });
  expect(switchesFor('pytest -p no:cacheprovider')).toEqual(REPORTER_SWITCHES);
});
