import * as Either from 'effect/Either';
import { expect, test } from 'vitest';
import { DEFAULT_WORKFLOW, parseWorkflow } from '../../../src/core/documents/workflow.ts';
import { NO_GRANTS } from '../../../src/core/spec/work-spec.ts';
import { valueIn } from './parsed.ts';

const parse = (text) => parseWorkflow({ file: 'WORKFLOW.md', text });
const grants = (lines) => valueIn(parse(`## Sandbox\n${lines}`)).sandbox;

test('everything is confined, and nothing granted, by default', () => {
  expect(DEFAULT_WORKFLOW).toMatchObject({ sandbox: NO_GRANTS, execution: { validation_sandbox: true } });
});

test.each([
  ['- ports: 5432, 6379', { ports: [5432, 6379] }],
  ['- Ports: `5432` and `6379`', { ports: [5432, 6379] }],
  ['* **ports:** 5432 (PostgreSQL), localhost:6379\r\n', { ports: [5432, 6379] }],
  ['- ports:\n  - 5432\n  - 6379', { ports: [5432, 6379] }],
  ['- ports: 5432\n- env: A\n- ports: 6379 5432', { ports: [5432, 6379], env: ['A'] }],
  ['- ports: none', { ports: [] }],
  ['- env: DATABASE_URL, `$PGPASSWORD`, AWS_*', { env: ['DATABASE_URL', 'PGPASSWORD', 'AWS_*'] }],
  ['- env: DATABASE\\_URL', { env: ['DATABASE_URL'] }],
  ['- read: `~/data sets/`, `$HOME/x/**`', { read: ['~/data sets', '~/x'] }],
  ['- read: ~/a, /b//c/.', { read: ['~/a', '/b/c'] }],
  ['- write: `/var/run/docker.sock`', { write: ['/var/run/docker.sock'] }],
  ['- withhold: 3000, TOKEN, `~/a b`, network', { withhold: ['3000', 'TOKEN', '~/a b', 'network'] }],
  ['- agents: off', { agents: false }],
  ['agents: no', { agents: false }],
])('%j', (lines, expected) => {
  expect(grants(lines)).toEqual({ ...NO_GRANTS, ...expected });
});

test('the network is one setting, in either section', () => {
  expect(valueIn(parse('## Sandbox\n- network: on')).execution.network).toBe(true);
  expect(valueIn(parse('## Sandbox\n- network: on\n## Execution\n- network: on')).execution.network).toBe(true);
});

test.each([
  ['- ports: 70000', /port numbers/],
  ['- ports: 5000-5010', /port numbers/],
  ['- ports: db:5432', /port numbers/],
  ['- ports:', /port numbers/],
  ['- port: 5432', /ports/],
  ['- env: *', /names of variables/],
  ['- env: A=b', /without values/],
  ['- read: `datasets`', /starting with \/ or ~\//],
  ['- read: `~other/x`', /starting with \/ or ~\//],
  ['- write: `/`', /starting with \/ or ~\//],
  ['- write: `~/a/../..`', /no glob or "\.\."/],
  ['- write: `~/a/*.db`', /no glob/],
  ['- agents: off\n- agents: on', /already set/],
  ['- network: on\n## Execution\n- network: off', /set otherwise on line 4/],
])('%j is refused', (lines, reason) => {
  const [{ code, message, hint }] = Either.getOrThrow(Either.flip(parse(`## Sandbox\n${lines}`)));
  expect(code).toBe('invalid_input');
  expect(`${message} ${hint}`).toMatch(reason);
});
