import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { inMemoryAgent } from '../../adapters/in-memory/scripted.ts';
import type { Frame, Reply } from '../../commands/frame/command.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { columns, paragraphs } from '../../commands/render/table.ts';
import { renderEvidence } from '../../commands/render/work.ts';
import { type AssayError, errorOf } from '../../core/errors.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import { withBoard } from '../../features/campaign/commands/board.ts';
import { featureTable } from '../../features/campaign/commands/render.ts';
import { progressText } from '../../features/campaign/commands/run.ts';
import { campaignView } from '../../features/campaign/model/overview.ts';
import { initCampaign } from '../../features/campaign/operations/init.ts';
import { mergeCampaign } from '../../features/campaign/operations/merge.ts';
import { runCampaign } from '../../features/campaign/operations/run.ts';
import { inspectCampaign } from '../../features/campaign/operations/status.ts';
import { liveLayer } from '../../library/live.ts';
import type { Agent } from '../../services/agent.ts';
import type { Files } from '../../services/files.ts';
import { writeAll } from '../../testing/writes.ts';
import { sandboxNote, scratchRepository, step } from './scratch.ts';

const CAMPAIGN = 'blog-links';

const words = (body: string): string => `export const words = (text) => ${body};\n`;
const LETTERS_ONLY = words('text.match(/[a-z]+/gi)');

const check = (name: string, expected: string): string => `import assert from 'node:assert/strict';
import { ${name} } from '../src/${name}.js';

assert.equal(${name}('hello, world!'), '${expected}');
`;

const REPOSITORY: Readonly<Record<string, string>> = {
  'package.json': '{ "name": "blog", "private": true, "type": "module" }\n',
  'src/words.js': LETTERS_ONLY,
  'test/slug.js': check('slug', 'hello-world'),
  'test/title.js': check('title', 'Hello, World!'),
  'test/link.js': check('link', '[Hello, World!](/hello-world)'),
};

const FEATURES = [
  { id: 'F001', name: 'Make slugs', verification: { command: 'node test/slug.js' } },
  { id: 'F002', name: 'Capitalise titles', verification: { command: 'node test/title.js' } },
  {
    id: 'F003',
    name: 'Link to a post',
    verification: { command: 'node test/link.js' },
    dependencies: ['F001', 'F002'],
  },
];

interface Pass {
  readonly summary: string;
  readonly writes: Readonly<Record<string, string>>;
  /** It lasts until another feature has landed, so that the story is the same on any machine. */
  readonly isLate?: boolean;
}

const USES_WORDS = "import { words } from './words.js';\n\n";

const title = (split: string): string =>
  `export const title = (text) => ${split}.map((word) => word[0].toUpperCase() + word.slice(1)).join(' ');\n`;

const PASSES: Readonly<Record<string, ReadonlyArray<Pass>>> = {
  F001: [
    {
      summary: 'Added slug(), on top of words().',
      writes: { 'src/slug.js': `${USES_WORDS}export const slug = (text) => words(text).join('-');\n` },
    },
  ],
  F002: [
    {
      summary: 'Added title(), and made words() keep punctuation.',
      writes: { 'src/title.js': USES_WORDS + title('words(text)'), 'src/words.js': words("text.split(' ')") },
      isLate: true,
    },
    {
      summary: 'Put words() back. title() splits the text itself.',
      writes: { 'src/title.js': title("text.split(' ')"), 'src/words.js': LETTERS_ONLY },
    },
  ],
  F003: [
    {
      summary: 'Added link(), from title() and slug().',
      writes: {
        'src/link.js': `import { slug } from './slug.js';
import { title } from './title.js';

export const link = (text) => '[' + title(text) + '](/' + slug(text) + ')';
`,
      },
    },
  ],
};

/** Long enough to be seen in the table. */
const PASS_MS = 800;
const LONGEST_WAIT_MS = 60_000;

const CAUGHT = "Caught: F002 passes its own check, but breaks F001's once merged. It goes back to its agent.";

function scriptedAgent(firstLanding: Deferred.Deferred<void>): Layer.Layer<Agent, never, Files> {
  const passes = new Map(Object.entries(PASSES).map(([id, all]) => [id, [...all]]));
  return inMemoryAgent(({ role, featureId = '', cwd, obligations }) =>
    Effect.gen(function* () {
      if (role === 'reviewer') {
        return { answer: JSON.stringify({ result: 'PASS', summary: 'The three fit together.', met: obligations }) };
      }
      const { summary = '', writes = {}, isLate = false } = passes.get(featureId)?.shift() ?? {};
      yield* Effect.sleep(PASS_MS);
      if (isLate) yield* Effect.ignore(Effect.timeout(firstLanding, LONGEST_WAIT_MS));
      yield* Effect.orDie(writeAll(cwd, writes));
      return { answer: JSON.stringify({ status: 'complete', summary }) };
    }),
  );
}

export const tour: Effect.Effect<Reply, AssayError, Frame> = Effect.gen(function* () {
  const { out, paint, env: userEnv } = yield* Terminal;
  const { repository, env, noSandbox } = yield* scratchRepository(userEnv, { name: 'blog', files: REPOSITORY });
  const firstLanding = yield* Deferred.make<void>();
  const services = Layer.provideMerge(scriptedAgent(firstLanding), liveLayer({ root: repository, env }));
  const watch = (progress: Progress): Effect.Effect<void> => {
    const type = 'event' in progress && progress.event.type;
    if (type === 'feature_finished') return Effect.asVoid(Deferred.succeed(firstLanding, undefined));
    return type === 'landing_refused' ? out(paint('yellow', `  -> ${CAUGHT}`)) : Effect.void;
  };

  yield* out(`A scratch repository with three features to build: ${repository}`);
  yield* out('The agent and the reviewer are scripted. The checks, the queue and the merges are real.');
  yield* out(sandboxNote(noSandbox));
  const campaign = yield* Effect.gen(function* () {
    yield* step(`campaign init "Link to blog posts" --from features.json --name ${CAMPAIGN}`);
    const from = { file: 'features.json', text: JSON.stringify({ features: FEATURES }) };
    yield* out(featureTable(yield* initCampaign({ goal: 'Link to blog posts', from, name: CAMPAIGN })));
    yield* step('campaign run --jobs 2');
    const outcome = yield* Effect.provideService(withBoard(runCampaign({ jobs: 2 })), Observer, watch);
    if (outcome.issues.length) return yield* errorOf(outcome.issues);
    yield* out(`\n${progressText(outcome.campaign)}`);
    yield* step(`branch merge --campaign ${CAMPAIGN}`);
    yield* out(renderEvidence(paint, yield* Effect.provideService(mergeCampaign(CAMPAIGN), Observer, watch)));
    return (yield* inspectCampaign({ name: CAMPAIGN })).campaign;
  }).pipe(Effect.provide(services));

  const places = [
    ['The regression', `assay work log ${CAMPAIGN}-F002 --project-root ${repository}`],
    ['The commits', `git -C ${repository} log --graph --oneline`],
  ];
  return {
    data: { agent: 'scripted', confined: !noSandbox, repository, campaign: campaignView(campaign) },
    text: paragraphs(`Where to look:\n${columns(places, '  ')}`, paint('green', 'The campaign is merged.')),
  };
});
