import * as Effect from 'effect/Effect';
import { entryFilesAmong, holdsPython } from '../../core/detect/python.ts';
import type { Issue } from '../../core/issue.ts';
import { type Access, type CommandRequest, withoutForgeTokens } from '../../core/sandbox/policy.ts';
import { PROJECT_SETTINGS } from '../../core/sandbox/tools.ts';
import { confinesChecks, NO_GRANTS, type Workflow } from '../../core/spec/work-spec.ts';
import { foldersDownTo, isWithin, joinPath, pathsOf } from '../../core/tree.ts';
import { removals } from '../../core/validation/untracked.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { HomeDisk } from '../../services/home.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import { type Confinement, Sandbox } from '../../services/sandbox.ts';
import { claimFolder, presentIn, scratchFolder } from '../files.ts';
import type { Carried } from '../privacy/carry.ts';
import { collect, type Program, type Scoped } from '../program.ts';
import { note } from '../progress.ts';

/** A snapshot from before there were grants has none. */
export const accessOf = ({ sandbox, execution }: Workflow): Access => ({
  ...(sandbox ?? NO_GRANTS),
  network: execution.network,
});

/** What every command that runs in a copy of the project needs. */
export interface CommandContext {
  /** Names the processes, so that a later run can end those that a crash left. No two live runs share one. */
  readonly owner: string;
  /** The project's folder within the repository; empty at the top. */
  readonly directory: string;
  readonly carried: Pick<Carried, 'files' | 'key' | 'secrets'>;
  readonly access: Access;
  readonly isConfined: boolean;
  /** Runs after each process, any of which could have changed what the caller relies on. */
  readonly afterProcess?: Program<void>;
}

export const confinementOf = (workflow: Workflow): Pick<CommandContext, 'access' | 'isConfined'> => ({
  access: accessOf(workflow),
  isConfined: confinesChecks(workflow),
});

/** Whether a sandbox starts, if the workflow needs one for its checks. */
export const sandboxIssues = (workflow: Workflow): Program<ReadonlyArray<Issue>> =>
  confinesChecks(workflow)
    ? Effect.match(Sandbox.probe, { onSuccess: () => [], onFailure: ({ issues }) => issues })
    : Effect.succeed([]);

/** Where a command runs. */
export interface CommandPlace {
  /** The top of the copy. */
  readonly top: string;
  /** False for a checkout that was borrowed. */
  readonly isClean: boolean;
  /** Holds the home and the temporary folder of a confined command. */
  readonly privateFolder: string;
}

/** For a checkout, whose private folder lasts as long as the scope. */
export const placeIn = (top: string): Scoped<CommandPlace> =>
  Effect.gen(function* () {
    const folder = yield* claimFolder(joinPath((yield* Project).workspace, 'private'), 'a confined command');
    return { top, isClean: false, privateFolder: yield* scratchFolder(folder) };
  });

const PRIVATE_FOLDERS = ['home', 'tmp'];

/** Relative to the private folder. The outermost folders are listed too, since one may be empty or a repository. */
export const privateFilesIn = ({ privateFolder }: CommandPlace): Program<ReadonlyArray<string>> =>
  collect(PRIVATE_FOLDERS, (name) => {
    const folder = joinPath(privateFolder, name);
    // A command may have closed a folder to its own user.
    const inner = Effect.orElseSucceed(Files.list(folder), () => []);
    return Effect.zipWith(Files.children(folder), inner, (outer, rest) =>
      [...new Set([...outer, ...rest])].map((path) => joinPath(name, path)),
    );
  });

/** Leaves only these in the private home and temporary folder. */
export const sweepPrivate = (place: CommandPlace, kept: ReadonlyArray<string>): Program<void> =>
  Effect.gen(function* () {
    const isKept = new Set(kept);
    const unwanted = kept.length ? (yield* privateFilesIn(place)).filter((path) => !isKept.has(path)) : PRIVATE_FOLDERS;
    yield* Files.remove(removals(unwanted, kept).map((path) => joinPath(place.privateFolder, path)));
  });

export type Shell = Pick<Confinement, 'run' | 'diagnose'>;

const unconfined = (withheld: Readonly<Record<string, null>>): Program<Shell> =>
  Effect.map(Runner, ({ run }) => ({
    run: (request) => run({ ...request, env: { ...withheld, ...request.env } }),
    diagnose: () => Effect.succeed([]),
  }));

const open = (
  { access }: CommandContext,
  { top, isClean, privateFolder: folder }: CommandPlace,
  purpose: CommandRequest['purpose'],
  { read = [], settings = [] }: Partial<Pick<CommandRequest, 'read' | 'settings'>>,
): Scoped<Shell> => Sandbox.open({ purpose, access, top, isClean, folder, read, settings });

/** `base` is a commit that no agent wrote, since its settings say which tokens Setup is given. */
export const shellForSetup = (context: CommandContext, place: CommandPlace, base: string): Scoped<Shell> =>
  Effect.gen(function* () {
    if (!context.isConfined) return yield* unconfined({});
    const paths = foldersDownTo(context.directory).flatMap((folder) =>
      PROJECT_SETTINGS.map((name) => joinPath(folder, name)),
    );
    const tracked = (yield* Git.read(base, paths)).flatMap((text) => text ?? []);
    const carried = context.carried.files.flatMap(({ path, content }) =>
      paths.includes(path) ? new TextDecoder().decode(content) : [],
    );
    return yield* open(context, place, 'setup', { settings: [...tracked, ...carried] });
  });

/** An editable install must find its package in a checkout before it can be sent to the room's. */
const pythonEntries = (
  top: string,
  directory: string,
  entryFiles: ReadonlyArray<string>,
): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const metadata = yield* collect([directory, joinPath(directory, 'src')], (folder) =>
      Effect.map(
        Effect.orElseSucceed(Files.children(joinPath(top, folder)), () => []),
        (names) => names.flatMap((name) => (name.endsWith('.egg-info') ? joinPath(folder, name) : [])),
      ),
    );
    const found = yield* Effect.orElseSucceed(presentIn(top, [...entryFiles, ...metadata]), () => []);
    // An agent may have put a link there.
    return found.flatMap(({ kind, path }) => (kind === 'link' ? [] : joinPath(top, path)));
  });

/** `helpers` are the folders of Assay's own that the check's command line names. */
export const shellForCheck = (
  context: CommandContext & { readonly trackedPaths: ReadonlyArray<string> },
  place: CommandPlace,
  helpers: ReadonlyArray<string>,
): Scoped<Shell> =>
  Effect.gen(function* () {
    if (!context.isConfined) return yield* unconfined(withoutForgeTokens(context.access));
    if (!holdsPython(context.trackedPaths)) return yield* open(context, place, 'check', { read: helpers });
    const { workspace } = yield* Project;
    const users = pathsOf(yield* Git.checkouts).filter((path) => path !== place.top && !isWithin(path, workspace));
    const entryFiles = entryFilesAmong(context.trackedPaths);
    const entries = yield* collect(users, (top) => pythonEntries(top, context.directory, entryFiles));
    return yield* open(context, place, 'check', { read: [...helpers, ...entries] });
  });

const PORT_WAIT_MS = 24 * 60 * 60_000;

/** The host's ports are one for all projects. They are taken in order, so that no two runs wait for each other. */
export const takePorts = ({ owner, access }: CommandContext): Scoped<void> =>
  Effect.gen(function* () {
    const { hold } = yield* HomeDisk;
    for (const port of access.ports.toSorted((a, b) => a - b)) {
      const take = (waitMs: number): Scoped<void> => hold(`port ${port}`, `the checks of ${owner}`, waitMs);
      yield* Effect.catchIf(
        take(0),
        ({ code }) => code === 'checkout_busy',
        () => Effect.andThen(note(`Waiting for other checks that use port ${port}`), take(PORT_WAIT_MS)),
      );
    }
  });

/** A work reads its grants from its snapshot. */
export const afterAmending = (id: string, retry = `assay work resume ${id}`): string =>
  `run \`assay work amend ${id}\` and \`${retry}\``;
