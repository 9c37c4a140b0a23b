import * as Effect from 'effect/Effect';
import { type Commands, detectCommands, manifestsAmong } from '../../core/detect/commands.ts';
import { detectPreCommit, type InstalledHook, type PreCommit } from '../../core/detect/pre-commit.ts';
import { versionFilesOf } from '../../core/detect/python.ts';
import type { Sample } from '../../core/detect/repository.ts';
import { holdsContract, unreadInContract } from '../../core/documents/contract.ts';
import { titleOf } from '../../core/documents/title.ts';
import { page } from '../../core/dossier/markdown.ts';
import { contractSections, renderContract } from '../../core/dossier/pages.ts';
import { failure } from '../../core/errors.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import type { CommitId, Treeish } from '../../core/primitives.ts';
import { defaultValidation, type Validation } from '../../core/spec/work-spec.ts';
import { oneLine } from '../../core/text.ts';
import { joinPath, relativeTo } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import { type Document, readDocument, readText } from '../files.ts';
import { baseTipOf, headCommit } from '../git/refs.ts';
import { maskTyped } from '../privacy/mask.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { type Documents, type Inputs, readInputs } from './snapshot.ts';

const FIND_HOOK = ['git', 'rev-parse', '--path-format=absolute', '--git-path', 'hooks/pre-commit'];

const sampleOf = (tree: Treeish): Program<Sample> =>
  Effect.gen(function* () {
    const { directory } = yield* Project;
    const paths = (yield* Git.files(tree)).flatMap(({ path }) => relativeTo(directory, path) ?? []);
    const names = manifestsAmong(paths);
    const read = yield* Git.read(
      tree,
      names.map((name) => joinPath(directory, name)),
    );
    return { paths, texts: Object.fromEntries(names.map((name, at) => [name, read[at] ?? ''])) };
  });

/** Asks the user's own git, since the Git service switches hooks off. It follows `core.hooksPath` and links. */
const installedHook = ({ paths }: Sample): Program<InstalledHook | null> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    // A hook speaks of the whole repository, and runs at its top.
    if (directory) return null;
    const { exitCode, output } = yield* Runner.run({ argv: FIND_HOOK, cwd: checkout, owner: 'hook probe' });
    const file = exitCode === 0 ? yield* Runner.which(output.trim(), checkout) : null;
    if (!file) return null;
    const inside = relativeTo(checkout, file);
    return { path: inside && paths.includes(inside) ? inside : file, text: (yield* readText(file)) ?? '' };
  });

/** How the project, as it stands in a commit or tree, is installed and tested, and what its checks need carried. */
export const detectIn = (tree: Treeish): Program<Commands & { readonly carry: ReadonlyArray<string> }> =>
  Effect.map(sampleOf(tree), (sample) => ({ ...detectCommands(sample), carry: versionFilesOf(sample) }));

export const preCommitIn = (tree: Treeish): Program<PreCommit | null> =>
  Effect.flatMap(sampleOf(tree), (sample) =>
    Effect.map(installedHook(sample), (hook) => detectPreCommit(sample, hook)),
  );

const REQUIREMENT_CHARS = 600;

/** A task with less than a whole contract. */
export interface TaskDraft extends Omit<Documents, 'brief' | 'contract'> {
  /** The task in words, or a file that holds it. */
  readonly task: string | Document;
  /** For a task in words that is more than a sentence: the line that sums it up. */
  readonly title?: string;
  readonly contract?: Document;
  /** Commands that must pass. Where nothing names any, it is the project's own test command. */
  readonly checks?: ReadonlyArray<string>;
  readonly base?: string;
}

/** `detectAt` is the commit whose commands count, where that is not the tip of a local base. */
type Draft = TaskDraft & { readonly detectAt?: CommitId };

function numbered(commands: ReadonlyArray<string>, others: ReadonlyArray<Validation>): ReadonlyArray<Validation> {
  const taken = new Set(others.map(({ id }) => id.toUpperCase()));
  const ids = Array.from({ length: commands.length + taken.size }, (_, at) => `VAL-${at + 1}`);
  const free = ids.filter((id) => !taken.has(id));
  return commands.map((command, at) => defaultValidation(free[at] ?? '', command));
}

/** How the project is installed and tested, as far as the operator has not said. Says what it chose. */
const detectMissing = (
  { checks = [], base, detectAt }: Draft,
  { contract, workflow }: Inputs,
): Program<Record<'setup' | 'carry' | 'commands', ReadonlyArray<string>>> =>
  Effect.gen(function* () {
    const commit = detectAt ?? (yield* headCommit);
    const baseBranch = !detectAt && (base ?? workflow.handoff.base_branch);
    const { test, setup, carry } = yield* detectIn(baseBranch ? yield* baseTipOf({ baseBranch }) : commit);

    const installs = !workflow.setup.length && setup;
    if (installs) yield* note(`Installing with \`${installs.command}\` (${installs.because}).`);
    // An install writes these itself.
    const carried = installs || workflow.setup.length ? [] : carry.filter((path) => !workflow.carry.includes(path));
    for (const path of carried) yield* note(`Carrying ${path} from this checkout (pyproject.toml has it generated).`);
    const isNamed = checks.length + contract.validations.length > 0;
    const tests = !isNamed && !workflow.validations.some(({ command }) => command === test?.command) && test;
    if (tests) yield* note(`Checking with \`${tests.command}\` (${tests.because}).`);
    for (const { command } of workflow.validations)
      yield* note(`Checking with \`${oneLine(command)}\` (${WORKFLOW_FILE}).`);
    if (!isNamed && !test && !workflow.validations.length) {
      const hint = 'Name the command with --check "COMMAND".';
      return yield* failure('invalid_input', 'Assay cannot tell how this project is tested.', hint);
    }
    return { setup: installs ? [installs.command] : [], carry: carried, commands: tests ? [tests.command] : checks };
  });

export interface Drafted extends Inputs {
  /** The operator wrote a contract, on its own or in the task file. */
  readonly hasOwnContract: boolean;
}

/** Draws up what the operator did not write. */
export const draftInputs = (draft: Draft): Program<Drafted> =>
  Effect.gen(function* () {
    const { task, title, checks = [], base: _base, detectAt: _at, contract: named, ...documents } = draft;
    if (![task, ...checks].every((text) => typeof text !== 'string' || text.trim())) {
      const hint = 'Say what is wanted, such as "Fix the parser", and give each --check a command.';
      return yield* failure('usage', 'The task and each check need some text.', hint);
    }
    const heading = title?.trim() ? oneLine(title) : 'Brief';
    const brief = typeof task === 'string' ? { file: 'Brief.md', text: `# ${heading}\n\n${task.trim()}\n` } : task;
    const source = yield* readDocument(brief);
    const given = named ?? (typeof task !== 'string' && holdsContract(source) ? source : null);
    const inputs = yield* readInputs({ ...documents, brief, contract: given ?? { file: 'Contract.md', text: '' } });
    if (!given && typeof task !== 'string') yield* Effect.forEach(unreadInContract(source, false), note);
    const { contract, workflow } = inputs;
    if (!named && contract.validations.some(({ held_out }) => held_out)) {
      const message = `${source.file} has a held-out validation, and the agent reads the whole task.`;
      return yield* failure(
        'invalid_input',
        message,
        'Move the contract to a file of its own, and pass --contract FILE.',
      );
    }
    const { setup, carry, commands } = yield* detectMissing(draft, inputs);

    // Masked before it is cut, since half a secret is not recognised.
    const isSentence = typeof task === 'string' && !title;
    const words = yield* maskTyped(isSentence ? task : source.text);
    const wanted = isSentence ? words : `All that the brief asks for is done: ${titleOf(words)}`;
    const added = {
      requirements: contract.requirements.length ? [] : [{ id: 'REQ-1', text: oneLine(wanted, REQUIREMENT_CHARS) }],
      validations: numbered(commands, [...contract.validations, ...workflow.validations]),
    };
    return {
      ...inputs,
      hasOwnContract: given !== null,
      contract: {
        ...contract,
        requirements: [...contract.requirements, ...added.requirements],
        validations: [...contract.validations, ...added.validations],
      },
      contractText: given ? page(inputs.contractText.trimEnd(), ...contractSections(added)) : renderContract(added),
      workflow: {
        ...workflow,
        setup: [...workflow.setup, ...setup.map((command) => ({ command, inputs: [] }))],
        carry: [...workflow.carry, ...carry],
      },
    };
  });
