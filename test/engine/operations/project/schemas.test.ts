import * as Either from 'effect/Either';
import { describe, expect, it } from 'vitest';
import { withoutTable } from '../../../../src/core/documents/toml.ts';
import { parseWorkflow } from '../../../../src/core/documents/workflow.ts';
import { countUpcast } from '../../../../src/core/streams/contents.ts';
import { migrateSchemas, validateSchemas } from '../../../../src/engine/operations/project/schemas.ts';
import { DOSSIER, project, ran } from '../../story.ts';

const CONFIG = '.assay/config.toml';

const LEGACY = `# Ours.
[checks] # Slow ones last.
protected_paths = ["AGENTS.md", "docs/adr/"]

[[checks.commands]]
command = "git"
args = ["grep", "it's # here"]
timeout_seconds = 120

[[checks.commands]]
command = "make a && make b"
shell = true

# Where worktrees go.
[worktree]
root = "../trees"
`;

const WORKFLOW = '# Ours\n\n### Validations\n* CHECK-1: `npm test`\n\n## Notes\nBe kind.';

const issuesOf = async (world) => (await world.run(validateSchemas)).flatMap(({ issues }) => issues);
const workflowIn = async (world) =>
  Either.getOrThrow(parseWorkflow({ file: 'WORKFLOW.md', text: (await world.files())['WORKFLOW.md'] }));

describe('validate', () => {
  it('passes a project that was never set up', async () => {
    expect(await (await project()).run(validateSchemas)).toEqual([]);
  });

  it('reports every file that is wrong, each fault once', async () => {
    const { text } = await (await ran()).history();
    const world = await project({
      files: {
        'WORKFLOW.md': '## Execution\n- max_iterations: many\n',
        [CONFIG]: '[agents.mine]\nargs = []\n',
        '.assay/config.local.toml': '[notify]\non = ["never"]\n',
        [`${DOSSIER}/events.jsonl`]: `${text.split('\n')[0].replace('"v":1', '"v":9')}\n`,
      },
    });
    expect(
      (await world.run(validateSchemas)).map(({ kind, issues }) => [kind, ...issues.map(({ code }) => code)]),
    ).toEqual([
      ['workflow', 'invalid_input'],
      ['config', 'invalid_input'],
      ['config', 'invalid_input'],
      ['ledger', 'ledger_too_new'],
    ]);
  });
});

describe('migrate', () => {
  it.each(['\n', '\r\n'])('moves [checks] and keeps all else, with line ends %j', async (end) => {
    const saved = (text) => text.replaceAll('\n', end);
    const files = { [CONFIG]: saved(LEGACY), 'WORKFLOW.md': saved(WORKFLOW) };
    const world = await project({ files });
    expect(await issuesOf(world)).toMatchObject([{ hint: expect.stringContaining('`assay schema migrate`') }]);

    const planned = await world.run(migrateSchemas({ dryRun: true }));
    expect([await world.files(), await world.files(planned.backup)]).toEqual([expect.objectContaining(files), {}]);
    expect(await world.run(migrateSchemas())).toEqual(planned);
    expect(await world.files(planned.backup)).toEqual(files);

    const after = await world.files();
    expect(after[CONFIG]).toBe(
      saved('# Ours.\n# Slow ones last.\n# Where worktrees go.\n[worktree]\nroot = "../trees"\n'),
    );
    expect(after['WORKFLOW.md'].split(end)).toEqual(expect.arrayContaining(WORKFLOW.split('\n')));
    expect(await workflowIn(world)).toMatchObject({
      protected_paths: ['AGENTS.md', 'docs/adr'],
      validations: [
        { id: 'CHECK-1', command: 'npm test' },
        { id: 'CHECK-2', command: `git grep 'it'\\''s # here'`, shell: false, timeout_ms: 120_000 },
        { id: 'CHECK-3', command: 'make a && make b', shell: true },
      ],
    });
    expect(await issuesOf(world)).toEqual([]);
    expect(await world.run(migrateSchemas())).toMatchObject({ files: [], backup: null });
  });

  it('makes a workflow where there is none, and adds nothing twice after being cut short', async () => {
    const files = { [CONFIG]: '[checks]\ncommands = ["npm test", "npm run lint"]\n' };
    const world = await project({ files });
    const first = await world.run(migrateSchemas());
    await world.write(files);
    const second = await world.run(migrateSchemas());
    expect(second.files).toEqual([CONFIG]);
    expect(second.backup).not.toBe(first.backup);
    expect((await workflowIn(world)).validations.map(({ command }) => command)).toEqual(['npm test', 'npm run lint']);
  });

  it.each([
    ['commands = ["a | b"]', 'a pipeline'],
    ['commands = ["a"]\nparallel = true', 'parallel'],
    ['protected_paths = ["../x"]', 'leaves the project'],
  ])('changes nothing for %j', async (table, cause) => {
    const world = await project({ files: { [CONFIG]: `[checks]\n${table}\n` } });
    const before = await world.files();
    await expect(world.run(migrateSchemas())).rejects.toThrow(cause);
    expect(await world.files()).toEqual(before);
  });

  it.each([
    ['checks.commands = [\n  "a", # one\n  "]",\n]\nb = 1\n', '# one\nb = 1\n'],
    ['checks = { commands = ["a"] }\n[b]\nchecks = 1', '[b]\nchecks = 1'],
    ['a = """\n[checks]\n"""\n[ "checks" ]\nb = 1', 'a = """\n[checks]\n"""\n'],
  ])('finds the table in %j', (text, rest) => {
    expect(withoutTable(text, 'checks')).toBe(rest);
  });

  it('counts the events that are upcast', async () => {
    const { text, events } = await (await ran()).history();
    const kind = { format: { versionOf: (type) => (type === 'run_ended' ? 2 : 1) } };
    expect(countUpcast({ kind, text })).toBe(events.filter(({ type }) => type === 'run_ended').length);
  });
});
