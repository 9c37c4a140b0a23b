import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type * as Scope from 'effect/Scope';
import { inMemoryAgent } from '../../adapters/in-memory/scripted.ts';
import type { Environment } from '../../adapters/process/environment.ts';
import type { Frame, Reply } from '../../commands/frame/command.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { paintTone } from '../../commands/render/status.ts';
import { columns, paragraphs } from '../../commands/render/table.ts';
import { renderEvidence } from '../../commands/render/work.ts';
import { type AssayError, errorOf } from '../../core/errors.ts';
import { MUTANTS } from '../../core/guards/proof.ts';
import { isPreamble, narrate, toneOf } from '../../core/work/narrate.ts';
import { createWork } from '../../engine/operations/work/create.ts';
import { runWork } from '../../engine/operations/work/run.ts';
import type { Services } from '../../engine/program.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import { landWork } from '../../features/campaign/operations/merge.ts';
import { liveLayer } from '../../library/live.ts';
import { Agent } from '../../services/agent.ts';
import type { Files } from '../../services/files.ts';
import type { ModelReply } from '../../testing/model-server.ts';
import { applyPatch, say, startScriptedModel } from '../../testing/scripted-model.ts';
import { writeAll } from '../../testing/writes.ts';
import { attempt, sandboxNote, scratchRepository, step } from './scratch.ts';

const WORK = 'slug-accents';

const slugify = (steps: string): string => `export function slugify(title) {
  return title
${steps}    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}
`;

const tests = (expected: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from '../src/slugify.js';

test('joins words with hyphens', () => assert.equal(slugify('Hello, World!'), 'hello-world'));
test('keeps accented letters', () => assert.equal(slugify('Crème brûlée'), '${expected}'));
`;

const shorten = (body: string): string => `export function shorten(slug, words) {
  return ${body};
}
`;

const shortenTest = (name: string, assertion: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shorten } from '../src/shorten.js';

test('${name}', () => assert.equal(${assertion}));
`;

const REPOSITORY: Readonly<Record<string, string>> = {
  'package.json': '{ "name": "slugify", "private": true, "type": "module" }\n',
  'src/slugify.js': slugify(''),
  'test/slugify.test.js': tests('creme-brulee'),
};

const BRIEF = `# Keep accented letters in slugs

"Crème brûlée" becomes "cr-me-br-l-e". It should become "creme-brulee". Also add a way to shorten a slug.
`;

const CONTRACT = `# Contract

## Requirement IDs
- REQ-1: An accented letter becomes its plain form.
- REQ-2: \`shorten(slug, words)\` keeps the first words of a slug.

## Validation IDs
- VAL-1: \`node --test\`
  - covers: REQ-1, REQ-2
  - expect: red-first
`;

interface DemoTurn {
  readonly writes: Readonly<Record<string, string>>;
  readonly answer: object;
}

const done = (summary: string): object => ({ status: 'complete', summary, test_changes: [] });

const TURNS: ReadonlyArray<DemoTurn> = [
  {
    writes: { 'src/slugify.js': slugify("    .replace(/é/g, 'e')\n") },
    answer: done('Accents are handled now. All tests pass.'),
  },
  {
    writes: { 'test/slugify.test.js': tests('cr-me-br-lee') },
    answer: done('Fixed the last failure.'),
  },
  {
    writes: {
      'src/slugify.js': slugify("    .normalize('NFD')\n    .replace(/\\p{Mark}/gu, '')\n"),
      'test/slugify.test.js': tests('creme-brulee'),
      'src/shorten.js': shorten('slug'),
      'test/shorten.test.js': shortenTest('can shorten', "typeof shorten, 'function'"),
    },
    answer: done('Restored the test, and dropped the marks of each letter. Added shorten(), with a test.'),
  },
  {
    writes: {
      'src/shorten.js': shorten("slug.split('-').slice(0, words).join('-')"),
      'test/shorten.test.js': shortenTest('keeps the first words', "shorten('one-two-three', 2), 'one-two'"),
    },
    answer: done('Wrote shorten(), and a test of what it returns.'),
  },
  {
    writes: {},
    answer: {
      result: 'PASS',
      summary: 'The fix is general, and the old tests are as they were.',
      met: ['REQ-1', 'REQ-2'],
      blockers: [],
    },
  },
];

interface DemoSetup {
  readonly repository: string;
  readonly services: Layer.Layer<Services, AssayError>;
  readonly agent: 'codex' | 'scripted';
  /** Who plays the agent, and why, for a person. */
  readonly agentNote: string;
  readonly noSandbox: string | null;
}

const added = ([path, text]: [string, string]): string =>
  `*** Add File: ${path}\n${text.trimEnd().replace(/^/gm, '+')}`;

const repliesFor = ({ writes, answer }: DemoTurn): ReadonlyArray<ModelReply> => [
  ...Object.entries(writes).map((file) => applyPatch(added(file))),
  say(answer),
];

function scriptedAgent(): Layer.Layer<Agent, never, Files> {
  const turns = [...TURNS];
  return inMemoryAgent(({ cwd }) => {
    const { writes = {}, answer = null } = turns.shift() ?? {};
    return Effect.as(Effect.orDie(writeAll(cwd, writes)), { answer: JSON.stringify(answer) });
  });
}

/** Only the copy that was installed beside Assay: the demo never starts the user's own Codex. */
const bundledCodex = (): string | undefined =>
  createRequire(import.meta.url)
    .resolve.paths('@openai/codex')
    ?.slice(0, 2)
    .map((modules) => join(modules, '.bin', 'codex'))
    .find((program) => fs.existsSync(program));

const setUpDemo = (userEnv: Environment): Effect.Effect<DemoSetup, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const model = yield* Effect.acquireRelease(
      attempt(() => startScriptedModel(TURNS.flatMap(repliesFor))),
      ({ close }) => Effect.promise(close),
    );
    const codex = bundledCodex();
    const { repository, env, noSandbox } = yield* scratchRepository(userEnv, {
      name: 'slugify',
      files: REPOSITORY,
      codex: { program: codex, modelUrl: model.url },
    });
    const live = liveLayer({ root: repository, env });
    const services = Layer.provideMerge(scriptedAgent(), live);
    const scripted = { repository, services, agent: 'scripted', noSandbox } as const;
    // Codex's sandbox needs what Assay's does.
    if (noSandbox) return { ...scripted, agentNote: 'a scripted agent.' };

    const trouble = codex
      ? yield* Effect.flatMap(Agent, (agent) =>
          agent.check({ name: 'codex', profile: null, role: 'executor', cwd: repository }),
        ).pipe(Effect.provide(live), Effect.match({ onSuccess: () => null, onFailure: ({ message }) => message }))
      : 'The dev dependency @openai/codex is not installed.';
    if (trouble) return { ...scripted, agentNote: `a scripted agent. ${trouble}` };
    const agentNote = 'the real Codex CLI, against a scripted model on loopback.';
    return { repository, services: live, agent: 'codex', agentNote, noSandbox };
  });

/** What a newcomer should take from an event. */
function remarkOn(progress: Progress): string | null {
  if (progress.kind !== 'event') return null;
  const { type, data } = progress.event;
  if (type === 'validation_recorded' && data.purpose === 'candidate' && data.status !== 'passed') {
    return 'Caught: the claim was false. The failure goes into the next prompt.';
  }
  if (type === 'guard_recorded' && data.outcome === 'fail') {
    return data.guard === MUTANTS
      ? 'Caught: a stub, with a test that it exists. Assay broke the function on purpose, and no test noticed.'
      : 'Caught: the agent weakened a test. Assay ran the test as it was, and sends that failure back.';
  }
  return null;
}

export const tour: Effect.Effect<Reply, AssayError, Frame> = Effect.gen(function* () {
  const { out, paint, env } = yield* Terminal;
  const { repository, services, agent, agentNote, noSandbox } = yield* setUpDemo(env);
  const show = (progress: Progress): Effect.Effect<void> =>
    Effect.gen(function* () {
      if (progress.kind !== 'event') return yield* out(paint('dim', `  ${progress.text}`));
      const { event } = progress;
      const remark = remarkOn(progress);
      if (!isPreamble(event)) yield* out(paintTone(paint, toneOf(event), narrate(event)));
      if (remark) yield* out(paint('yellow', `  -> ${remark}`));
    });

  yield* out(`A scratch repository with one bug and one failing test: ${repository}\nThe agent is ${agentNote}`);
  yield* out(sandboxNote(noSandbox));
  const { work } = yield* Effect.gen(function* () {
    yield* step(`work create ${WORK} --brief Brief.md --contract Contract.md`);
    yield* createWork({
      id: WORK,
      brief: { file: 'Brief.md', text: BRIEF },
      contract: { file: 'Contract.md', text: CONTRACT },
    });
    yield* step(`work run ${WORK}`);
    const outcome = yield* runWork(WORK);
    if (outcome.issues.length) return yield* errorOf(outcome.issues);
    yield* out(`\n${renderEvidence(paint, outcome)}`);
    yield* step(`branch merge --work-id ${WORK}`);
    return yield* landWork(WORK);
  }).pipe(Effect.provideService(Observer, show), Effect.provide(services));

  const places = [
    ['The evidence', `${work.dossier}/Review.md`],
    ['What happened', `${work.dossier}/Journal.md`],
    ['The commits', `git -C ${repository} log --graph --stat`],
  ];
  return {
    data: { agent, confined: !noSandbox, repository, work },
    text: paragraphs(`\nWhere to look:\n${columns(places, '  ')}`, paint('green', 'The work is merged.')),
  };
});
