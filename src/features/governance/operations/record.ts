import * as Effect from 'effect/Effect';
import { digest } from '../../../core/digest.ts';
import { failure } from '../../../core/errors.ts';
import { shortId } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { readText, writeOutput } from '../../../engine/files.ts';
import { handle, readState } from '../../../engine/ledger/writer.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { Files } from '../../../services/files.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { type ProjectCommand, projectDecider } from '../model/decide.ts';
import { INDEX_MARK, renderDebtIndex, renderDecisionIndex } from '../model/entries.ts';
import {
  type GovernanceProposal,
  type GovernanceReview,
  PROJECT_STREAM,
  PROJECT_STREAM_ID,
  type ProjectRecord,
} from '../model/record.ts';
import { renderGovernanceReview, renderProposal } from '../model/reviews.ts';

const PROJECT = { kind: PROJECT_STREAM, decider: projectDecider };

export const readRecord: Program<ProjectRecord> = readState(PROJECT, PROJECT_STREAM_ID);

/** Gives the record as this command left it, before any other. */
export const changeRecord = (command: ProjectCommand): Program<ProjectRecord> =>
  Effect.map(handle(PROJECT, PROJECT_STREAM_ID, command), ({ state }) => state);

/** What a change has just added to one of the record's lists. */
export const newest = <Item>(items: ReadonlyArray<Item>): Effect.Effect<Item> =>
  Effect.orDie(Effect.fromNullable(items.at(-1)));

const TURN_WAIT_MS = 60_000;

const INDEXES = { 'debt.md': renderDebtIndex, 'decisions.md': renderDecisionIndex } as const;

type IndexName = keyof typeof INDEXES;

/** Under the store, so that no view makes a tree dirty. */
export const viewPath = (name: string): Program<string> =>
  Effect.map(Project, ({ store }) => joinPath(store, 'governance', name));

const safely = (id: string): string => encodeURIComponent(id);

export const reviewName = ({ id, mode, at }: GovernanceReview): string =>
  `reviews/${safely(`${at.slice(0, 10)}-${mode}-${id}`)}.md`;

export const proposalName = ({ id }: GovernanceProposal): string => `proposals/${safely(id)}.md`;

const writeIndexes = (record: ProjectRecord): Program<void> =>
  Effect.gen(function* () {
    for (const [name, render] of Object.entries(INDEXES)) {
      const [path, text] = [yield* viewPath(name), render(record)];
      if ((yield* readText(path)) !== text) yield* (yield* Files).write(path, text);
    }
  });

/** People write in these, so one that exists is left alone. */
const writeMissingPages = ({ reviews, proposals }: ProjectRecord): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const pages = [
      ...reviews.map((each) => ({ name: reviewName(each), render: () => renderGovernanceReview(each) })),
      ...proposals.map((each) => ({ name: proposalName(each), render: () => renderProposal(each) })),
    ];
    for (const { name, render } of pages) {
      const path = yield* viewPath(name);
      const [found] = yield* files.inspect([path]);
      if (!found) yield* files.write(path, render());
    }
  });

/** Reads the ledger under a lock, so that the last to write has seen every event. The ledger stands if this fails. */
export const refreshViews: Program<void> = Effect.gen(function* () {
  yield* (yield* Lock).hold('governance views', "the rendering of the project's ledger", TURN_WAIT_MS);
  const record = yield* readRecord;
  yield* writeIndexes(record);
  yield* writeMissingPages(record);
}).pipe(
  Effect.scoped,
  Effect.catchAll(({ message }) => note(`The rendered files are not up to date: ${message}`)),
);

/** The hash shows later whether anyone has edited it. */
const sealed = (text: string): string => `${text}\n<!-- ${shortId(digest(text))} -->\n`;

/** Brings an index up to date and gives its path: in the store, or `out`, where it replaces nothing but an index. */
export const indexOf = (name: IndexName, record: ProjectRecord, out?: string): Program<string> =>
  Effect.gen(function* () {
    yield* refreshViews;
    if (out === undefined) return yield* viewPath(name);
    const files = yield* Files;
    const [found] = yield* files.inspect([out]);
    if (found && (found.kind !== 'file' || (found.sizeBytes && !(yield* readText(out))?.includes(INDEX_MARK)))) {
      return yield* failure(
        'invalid_input',
        `${out} exists, and is not an index.`,
        'Give --out the name of a new file.',
      );
    }
    const isOurs = (old: string): boolean => {
      const text = old.replaceAll('\r\n', '\n');
      return text === sealed(text.slice(0, text.lastIndexOf('\n<!-- ')));
    };
    const backup = yield* writeOutput(out, sealed(INDEXES[name](record)), { isOurs });
    if (backup) yield* note(`${out} was edited. What it held is kept as ${backup}`);
    return out;
  });
