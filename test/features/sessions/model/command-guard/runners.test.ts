import { expect, it } from 'vitest';
import { toolCallOf } from '../../../../../src/features/sessions/model/hook/payload.ts';
import { lines, misjudged, ruleFor } from './guard.ts';

const RUNNERS = lines`
  npx -y
  npm exec --
  npm -w api exec
  npm run
  pnpm
  pnpm -r --filter api
  pnpm -C api exec
  pnpm dlx
  corepack pnpm run
  yarn
  yarn --cwd api run
  yarn workspace api
  yarn dlx -q
  bun
  bun x
  bunx --bun
  python -m
  .venv/bin/python3.12 -u -m
  uv --directory api run --with a python -m
  uv tool run
  uvx --from a
  poetry -C api run
  pipx run --spec a
  hatch -e dev run
  pdm -q run -p api
  cross-env-shell A=1
  c8 --lines 90 -x dist
  conda run -n a
  bundle exec
  mise exec node@22 --
  docker compose run --rm -e A=1 api
  ssh web
`;

const behindEach = (command) => RUNNERS.map((runner) => `${runner} ${command}`);
const denying = (...deny) => ({ settings: { deny } });

it.each(['ship', 'ship@latest', '@acme/ship@2'])('holds a rule for %s behind any runner', (program) => {
  expect(misjudged(behindEach(`${program} deploy --prod`), 'deny', denying('ship deploy'))).toEqual([]);
  expect(misjudged(behindEach(`${program} status`), null, denying('ship deploy'))).toEqual([]);
});

it('holds a built-in rule behind the same runners, unless the command is allowed', () => {
  const commands = behindEach('supabase db reset');
  expect(misjudged(commands, 'wipe_database')).toEqual([]);
  expect(misjudged(commands, null, { settings: { allow: ['supabase db reset'] } })).toEqual([]);
});

it.each([
  ['npx ship deploy', 'pnpm ship deploy', 'deny'],
  ['python -m twine upload', 'uvx twine upload dist/a', 'deny'],
  ['python manage.py purge', 'python3 manage.py purge', 'deny'],
  ['twine upload', 'uvx twine==6.1 upload dist/a', 'deny'],
  ['pip install', 'python3 -mpip install a', 'deny'],
  ['@acme/cli deploy', 'npx @acme/cli@latest deploy', 'deny'],
  ['pnpm deploy', 'pnpm deploy out', 'deny'],
  ['ship', 'pnpm add ship', null],
  ['ship', 'yarn why ship', null],
  ['find', 'pnpm find ship', null],
  ['ship', 'python -m pip install ship', null],
  ['ship', 'python -c ship', null],
  ['ship', 'docker pull ship', null],
  ['npx *', 'ls', null],
  ['npx jest', 'pnpm jest', null],
  ['sudo rm -r', 'rm -r dist', null],
])('the rule %s makes of %s: %s', (pattern, command, rule) => {
  expect(ruleFor(command, denying(pattern))).toBe(rule);
});

it.each([
  ['Monitor', { command: 'git reset --hard' }, 'hard_reset'],
  ['Monitor', { command: 'tail -f app.log' }, null],
  ['Monitor', { ws: { url: 'ws://localhost' } }, null],
  ['PowerShell', { command: 'git reset --hard' }, 'hard_reset'],
  ['mcp__ide__execute_terminal_command', { command: 'git reset --hard' }, 'hard_reset'],
  ['mcp__docs__explain', { command: 'git reset --hard' }, null],
])('judges %s with %o', (tool_name, tool_input, rule) => {
  expect(ruleFor(toolCallOf({ fields: { tool_name, tool_input } }))).toBe(rule);
});
