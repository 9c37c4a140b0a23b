import * as Effect from 'effect/Effect';
import { errorOf, failure } from '../../../core/errors.ts';
import type { CommitId } from '../../../core/primitives.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { plural } from '../../../core/text.ts';
import { nextCommand, type WorkSummary } from '../../../core/work/status.ts';
import { baseTipOf, branchRef, DETACHED, tipOf } from '../../../engine/git/refs.ts';
import { pointAt } from '../../../engine/git/trees.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { createTask, type DoRequest, runTask } from '../../../engine/operations/work/create.ts';
import { listWorks } from '../../../engine/operations/work/list.ts';
import type { RunOutcome } from '../../../engine/operations/work/run.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { readWorkflow } from '../../../engine/settings.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { parseIssueName, taskIn } from '../model/brief.ts';
import type { ForgeIssue } from '../model/forge.ts';
import { isAssays } from '../model/posts.ts';
import { type ForgeSite, withForge } from './locate.ts';
import { Forge, type ForgeClient } from './services.ts';
import { byWriters } from './session.ts';

export interface IssueBrief {
  readonly title: string;
  readonly task: string;
  readonly issue: NonNullable<WorkSpec['issue']>;
}

/** `client` is that of the issue's repository. Who may write is asked of the one that the change is for. */
export const briefOf = (
  site: ForgeSite,
  found: ForgeIssue,
  client: ForgeClient = site.client,
): Program<IssueBrief & { readonly lastComment: number }> =>
  Effect.gen(function* () {
    const { number, url, title } = found;
    const comments = (yield* client.comments(number)).filter((comment) => !isAssays(comment));
    const heard = yield* byWriters(site, comments);
    const unheard = comments.length - heard.length;
    if (unheard) yield* note(`Left out ${plural(unheard, 'comment')} on ${url} by people who may not write.`);
    return { title, task: taskIn(found, heard), issue: { number, url }, lastComment: comments.at(-1)?.id ?? 0 };
  });

const briefNamed = (site: ForgeSite, name: string): Program<IssueBrief> =>
  Effect.gen(function* () {
    const { repository, number } = yield* orRefuse(parseIssueName(name, site.address.url));
    const client = repository ? yield* (yield* Forge).connect({ ...site.address, repository }) : site.client;
    const found = yield* client.issue(number);
    if (found.isPull) {
      return yield* failure(
        'invalid_input',
        `${found.url} is a pull request.`,
        'Name an issue, or judge its branch with `assay gate`.',
      );
    }
    if (!found.isOpen) yield* note(`${found.url} is closed.`);
    const { title, task, issue } = yield* briefOf(site, found, client);
    return { title, task, issue };
  });

/** An issue, by its number or address, as the text of a task. */
export const readIssue = (name: string): Program<IssueBrief> => withForge((site) => briefNamed(site, name));

export const issueId = (number: number): string => `issue-${number}`;

/** Those that were made from an issue, and not given up. */
export const worksFor = (url: string): Program<ReadonlyArray<WorkSummary>> =>
  Effect.map(listWorks, ({ works }) =>
    works.filter(({ issue, status }) => issue?.url === url && status !== 'abandoned'),
  );

const requireFirstWork = ({ url }: IssueBrief['issue']): Program<void> =>
  Effect.gen(function* () {
    const open = (yield* worksFor(url)).find(({ status }) => !['created', 'merged', 'archived'].includes(status));
    if (!open) return;
    const hint = `Go on with \`${nextCommand(open) ?? `assay work inspect ${open.id}`}\`, or start another with --id.`;
    return yield* failure('invalid_input', `${open.id} is at work on ${url} already.`, hint);
  });

/** The branch that a task is for, as its creation would choose it. */
export const baseBranchFor = (base: string | undefined): Program<string> =>
  Effect.gen(function* () {
    const branch =
      base ?? (yield* readWorkflow).handoff.base_branch ?? (yield* Git.head((yield* Project).checkout)).branch;
    return branch ?? (yield* errorOf([DETACHED]));
  });

/** A pull request is measured from the forge's base, which the local one may lag behind or be ahead of. */
export interface ForgeBase {
  readonly tip: CommitId;
  /** The local one lacks some of it. */
  readonly isNewer: boolean;
  readonly unpushed: number;
}

/** `null` if the local base will do. */
export const forgeBaseOf = ({ baseRemote }: ForgeSite, branch: string): Program<ForgeBase | null> =>
  Effect.gen(function* () {
    const local = yield* baseTipOf({ baseBranch: branch });
    const [tip] = yield* Git.fetch(baseRemote, [branchRef(branch)]);
    if (!tip || tip === local) return null;
    return {
      tip,
      isNewer: !(yield* Git.isAncestor(tip, local)),
      unpushed: (yield* Git.commitsSince(tip, local)).length,
    };
  });

export const startAt = (session: Session, base: ForgeBase | null, worktree: boolean): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    // A branch of the work's name is for the run to judge.
    if (!base || work.base || (yield* tipOf(work.branch))) return;
    const without = base.unpushed ? `, without your ${plural(base.unpushed, 'unpushed commit')}` : '';
    yield* note(`The work starts from ${work.baseBranch} as the forge has it${without}.`);
    yield* session.decide({ kind: 'start_checkout', base: yield* pointAt(work, base.tip), worktree });
  });

export interface ForgeTaskRequest extends Omit<DoRequest, 'task'> {
  /** With an issue, it adds to what that says. */
  readonly task?: string;
  /** Its number or address. */
  readonly issue?: string;
  /** It is meant for a pull request, and so starts from the base as the forge has it. */
  readonly pr?: boolean;
}

/** `doTask` with the forge's part in it. Opening the pull request is `openPull`. */
export const doForgeTask = ({
  issue: name,
  pr = false,
  task = '',
  ...request
}: ForgeTaskRequest): Program<RunOutcome> =>
  withForge((site) =>
    Effect.gen(function* () {
      const brief = name === undefined ? null : yield* briefNamed(site, name);
      if (brief && request.id === undefined) yield* requireFirstWork(brief.issue);
      const words = [brief?.task, brief && task.trim() && '## From the operator', task].filter(Boolean).join('\n\n');
      // The work itself needs no forge, and `pr open` can follow at any time.
      const base = !pr
        ? null
        : yield* Effect.catchIf(
            forgeBaseOf(site, yield* baseBranchFor(request.base)),
            ({ code }) => code === 'forge_unavailable',
            ({ message }) => Effect.as(note(`${message} The work starts from the local base.`), null),
          );
      const session = yield* createTask(
        { ...request, task: words },
        {
          title: brief?.title,
          newerBase: base?.isNewer ? base.tip : undefined,
          stem: brief ? issueId(brief.issue.number) : undefined,
          spec: { wants_pull: true, ...(brief && { issue: brief.issue }) },
        },
      );
      yield* startAt(session, base, !request.here);
      return yield* runTask(session, request);
    }).pipe(Effect.scoped),
  );
