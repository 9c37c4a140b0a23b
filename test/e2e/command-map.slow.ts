import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { commandWords } from '../../src/core/shell/command-words.ts';
import { session } from '../hook/session.ts';
import { CALLS } from './command-map-calls.ts';
import { answer, CONTRACT, project } from './project.ts';

const PAGE = readFileSync('docs/command-map.md', 'utf8');
const linesUnder = (heading) =>
  [
    ...PAGE.split(/^## /m)
      .find((part) => part.startsWith(heading))
      .matchAll(/`assay ([^`]+)`/g),
  ].map(([, line]) => line);

const vouching = (met) => ({ result: 'PASS', summary: 'Sound.', met, blockers: [] });
const PROPOSAL = { brief: '# Allow tabs\n', contract: CONTRACT };

/** One scripted agent plays every role, in place of Codex. */
const EVERY_ROLE = `case $ASSAY_ROLE in
executor) echo 42 >answer.txt; echo "$ASSAY_WORK_ID" >>done.txt ;;
reviewer) printf '{"result": "PASS", "met": [%s]}' "$(echo "$ASSAY_OBLIGATIONS" | sed 's/[^,][^,]*/"&"/g')" >"$ASSAY_OUTPUT" ;;
adapter) ${answer(PROPOSAL)}
;;
*) echo 'Look at check.sh.' ;;
esac`;

const profile = (name, mode) =>
  `[agents.${name}]\ntransport = "cli"\ncommand = "sh"\nargs = ["-c", ${JSON.stringify(EVERY_ROLE)}]\npermission_mode = "${mode}"\n`;

const skillFile = (name) => `---\nname: ${name}\ndescription: Tests an API.\n---\n## Rules\n- Test every endpoint.\n`;

const FILES = {
  'WORKFLOW.md': '## Execution\n- agent: writer\n',
  '.assay/config.toml': profile('writer', 'workspace_write') + profile('codex', 'read_only'),
  'package.json': '{ "scripts": { "test": "sh check.sh" } }\n',
  'docs/Brief.md': '# Find the answer\n',
  'docs/Contract.md': CONTRACT,
  'docs/Policy.md': '## Must\n- Keep it short.\n',
  'docs/plan.md': '## F001: Find the answer\n- verify: `sh check.sh`\n- manual: Read it\n',
  'docs/seeds/testing/api.md': skillFile('API Tester'),
  'docs/own-skill/SKILL.md': skillFile('check-api'),
  'docs/own-skill/scripts/check.sh': 'echo checked\n',
  'docs/raw.md': 'Milestone 1: tabs.\n',
};

const TOOLS = Object.keys(CALLS);

it.each(TOOLS)('each command that the page gives for %s is the start of one that is run', (heading) => {
  const shown = linesUnder(heading);
  expect(shown).not.toEqual([]);
  expect(shown.filter((line) => !CALLS[heading].some((call) => `${call} `.startsWith(`${line} `)))).toEqual([]);
});

it.concurrent.for(TOOLS)('each command given for %s succeeds', async (heading, context) => {
  const repo = project(context, { files: FILES });
  writeFileSync(join(repo.scratch, 'review.json'), JSON.stringify(vouching(['REQ-1'])));
  session(repo).prompt();
  const ids = {};
  for (const line of CALLS[heading]) {
    const reply = await repo.assay(
      ...Either.getOrThrow(commandWords(line.replace(/RUN|MEMORY|SKILL|TRACE/, (name) => ids[name]))),
    );
    expect({ line, exit: reply.exit, issues: reply.issues }).toEqual({ line, exit: 0, issues: [] });
    const given = { RUN: reply.run_id, MEMORY: reply.memories?.[0]?.id, TRACE: reply.traces?.[0]?.id };
    given.SKILL = reply.skill?.id ?? reply.skills?.[0]?.id;
    for (const [name, id] of Object.entries(given)) ids[name] = id ?? ids[name];
    // The one step of a work by hand that is no command.
    if (line.startsWith('work checkout')) repo.at(reply.work.checkout).write({ 'answer.txt': '42\n' });
    if (line.startsWith('campaign focus')) repo.write({ 'answer.txt': '42\n' });
  }
});
