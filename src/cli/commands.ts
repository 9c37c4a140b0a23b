import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import manifest from '../../package.json';
import { arg, command, type Flag, flag, type Reply } from '../commands/frame/command.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import { MESSAGE_FLAG, WORK_ID } from '../commands/parameters.ts';
import { keptAs, OUTPUT_FLAG } from '../commands/render/exported.ts';
import { withProgress } from '../commands/render/progress.ts';
import { replyWith } from '../commands/render/work.ts';
import { OPT_IN_GROUPS, type OptInGroup } from '../commands/tools.ts';
import { reportReply } from '../commands/watchdog.ts';
import { PROMPT_KINDS, SCOUT_ROLE_FLAG } from '../commands/work/by-hand.ts';
import { type AssayError, failure } from '../core/errors.ts';
import { shortId } from '../core/text.ts';
import { writeOutput } from '../engine/files.ts';
import { workPrompt } from '../engine/operations/work/by-hand.ts';
import { reportWork } from '../engine/operations/work/read.ts';
import type { Services } from '../engine/program.ts';
import { landWork, mergeCampaign, readyCampaign } from '../features/campaign/operations/merge.ts';
import { OWN_PAGE, reportPage } from '../features/dashboard/operations/page.ts';
import { PR_FLAGS, pullReply, requirePr } from '../features/delivery/commands/index.ts';
import { openPull } from '../features/delivery/operations/open.ts';
import { scoutPrompt } from '../features/scouts/operations/scouts.ts';
import { liveLayer, unlocatedLayer } from '../library/live.ts';
import { Project } from '../services/project.ts';

export const merge = command({
  name: 'branch merge',
  summary: 'Land a work or a campaign on its base, if the evidence allows',
  example: 'assay branch merge csv-newlines',
  args: { id: arg.optional('The work to land') },
  flags: {
    workId: flag.text('ID', 'Another way to name the work'),
    branch: flag.text('BRANCH', "Refuse unless this is the work's branch"),
    campaign: flag.text('NAME', 'Land all the features of this campaign instead'),
    message: MESSAGE_FLAG,
    ...PR_FLAGS,
    pr: flag.switch('Open a pull request instead'),
  },
  run: ({ id: typed, workId, branch, campaign, message, pr, draft }) =>
    Effect.gen(function* () {
      const [name, other] = new Set([typed, workId].flatMap((each) => (each ? [each.normalize('NFC')] : [])));
      if (campaign && (name || branch))
        return yield* failure('usage', '--campaign goes with no work and no --branch.', 'Name one or the other.');
      yield* requirePr({ pr, draft });
      if (pr && branch) return yield* failure('usage', '--pr goes with no --branch.', 'Use `assay pr open ID`.');
      const proposed = pr && (campaign ? readyCampaign(campaign) : name && !other && Effect.succeed(name));
      if (proposed) {
        const opening = Effect.flatMap(proposed, (id) => openPull(id, { draft, message }));
        return yield* Effect.flatMap(withProgress(opening), pullReply);
      }
      const landing = campaign
        ? mergeCampaign(campaign, { message })
        : name && !other && landWork(name, { branch, message });
      if (!landing) {
        const problem = other ? `Both ${name} and ${other} are named.` : 'ID is missing.';
        return yield* failure('usage', problem, 'Name one work: `assay branch merge ID`.');
      }
      const report = yield* withProgress(landing);
      const { id, base_branch, merged_as } = report.work;
      const commit = shortId(merged_as ?? '');
      return yield* replyWith(report, () =>
        report.state.merged?.by === 'assay'
          ? `${id} is merged into ${base_branch} as ${commit}.`
          : `${id} counts as merged: ${base_branch} already holds its changes, as of ${commit}.`,
      );
    }),
});

export const prompt = command({
  name: 'work prompt',
  summary: 'Print what Assay would tell an agent now, for one that you start yourself',
  example: 'assay work prompt csv-newlines work',
  args: { id: WORK_ID, kind: arg.choice(PROMPT_KINDS, 'One of plan, work, review and scout') },
  flags: { role: SCOUT_ROLE_FLAG },
  run: ({ id, kind, role }) => {
    const misfit = failure('usage', 'A scout needs --role, and nothing else takes it.', 'Try `scout --role tests`.');
    const text = kind === 'scout' ? role && scoutPrompt(id, role) : !role && workPrompt(id, kind);
    return text ? Effect.map(text, (prompt) => ({ data: { id, kind, prompt }, text: prompt })) : misfit;
  },
});

/** By default it stays out of the checkout, where it would be a change that no evidence covers. */
const pageReply = (id: string, output: string | undefined): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    const handover = yield* reportWork(id);
    const { work, recommendation, reasons, warnings } = handover;
    const [{ cwd }, { store }] = [yield* Terminal, yield* Project];
    const file = output === undefined ? join(store, 'reports', `${work.id}.html`) : resolve(cwd, output);
    const backup = yield* writeOutput(file, yield* reportPage(handover), { isOurs: (old) => OWN_PAGE.test(old) });
    const data = { work, recommendation, reasons, file, ...(backup && { backup }) };
    return { data, text: `${recommendation}\nWrote ${file}${keptAs(backup)}`, warnings };
  });

export const report = command({
  name: 'work report',
  summary: 'Print, in Markdown, whether the present tree is ready for a person to review',
  example: 'assay work report csv-newlines --html --output report.html',
  args: { id: WORK_ID },
  flags: {
    html: flag.switch('Write one self-contained page, with the diff and the timeline, instead'),
    output: { ...OUTPUT_FLAG, help: 'With --html: the file (default: one in .git/assay/reports)' },
  },
  run: ({ id, html, output }) => {
    if (html) return pageReply(id, output);
    if (output === undefined) return reportReply(id);
    return Effect.fail(failure('usage', '--output goes with --html.', 'Add --html, or redirect the Markdown with >.'));
  },
});

const isGroup = (word: string): word is OptInGroup => OPT_IN_GROUPS.some((group) => group === word);

const ALLOW: Flag<ReadonlyArray<OptInGroup>> = {
  ...flag.repeated(OPT_IN_GROUPS.join('|'), 'Also offer this group of tools'),
  choices: OPT_IN_GROUPS,
  read: (words) => {
    const groups = words.flatMap((word) => word.split(',')).map((word) => word.trim());
    return groups.every(isGroup) ? Either.right(groups) : Either.left('write, review or admin');
  },
};

export const mcp = command({
  name: 'mcp',
  summary: "Serve the project's works, campaigns and traces to an agent, over MCP on stdin and stdout",
  example: 'assay mcp --allow write',
  interruptedHint: 'The agent starts it again with its next session.',
  standalone: true,
  flags: { allow: ALLOW },
  run: ({ allow }, ownRoot) =>
    Effect.gen(function* () {
      const { cwd, env, json, wire, err } = yield* Terminal;
      if (json) return yield* failure('usage', '`assay mcp` keeps stdout for the protocol.', 'Leave out --json.');
      // No other command should pay for loading the SDK.
      const { serve } = yield* Effect.promise(() => import('../mcp/server.ts'));
      yield* serve(
        {
          version: manifest.version,
          allow,
          home: unlocatedLayer({ cwd, env }),
          project: (root) => liveLayer({ root: root ?? ownRoot, cwd, env }),
          warn: (message) => Effect.runSync(err(message)),
        },
        wire,
      );
      return { data: {}, text: '' };
    }),
});

export const demo = command({
  name: 'demo',
  summary: 'Watch the whole flow on a scratch repository; needs no login',
  example: 'assay demo',
  standalone: true,
  // Loaded on demand: no other command needs a model server.
  run: () => Effect.flatten(Effect.promise(async () => (await import('./demo/work.ts')).tour)),
});

export const demoCampaign = command({
  name: 'demo campaign',
  summary: 'Watch a scripted agent build three features, and a regression get caught',
  example: 'assay demo campaign',
  standalone: true,
  run: () => Effect.flatten(Effect.promise(async () => (await import('./demo/campaign.ts')).tour)),
});
