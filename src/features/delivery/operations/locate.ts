import * as Effect from 'effect/Effect';
import * as Redacted from 'effect/Redacted';
import { failure } from '../../../core/errors.ts';
import { CONFIG_FILES } from '../../../core/places.ts';
import type { ForgeSettings } from '../../../core/spec/config.ts';
import { joinPath } from '../../../core/tree.ts';
import { projectRoot } from '../../../engine/files.ts';
import type { Program } from '../../../engine/program.ts';
import { withSecrets } from '../../../engine/secrets.ts';
import { readForgeSettings } from '../../../engine/settings.ts';
import { Git, type Remote, type RemoteAccess } from '../../../services/git.ts';
import { Home } from '../../../services/home.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import type { ForgeKind } from '../model/forge.ts';
import {
  concerns,
  isAt,
  isNamedIn,
  isSameForge,
  knownKind,
  parseRemote,
  siteOf,
  tokenVariables,
} from '../model/remote.ts';
import { Forge, type ForgeAddress, type ForgeClient } from './services.ts';

export interface ForgeSite {
  readonly address: ForgeAddress;
  readonly client: ForgeClient;
  /** Has the base branch. */
  readonly baseRemote: RemoteAccess;
  /** Takes the push. */
  readonly headRemote: RemoteAccess;
}

const [SHARED_FILE, LOCAL_FILE] = CONFIG_FILES;

const WRITE_IT = `Write its kind ("github" or "gitea") and url under [forge] in ${LOCAL_FILE}.`;

const unavailable = (message: string, hint: string): Program<never> => failure('forge_unavailable', message, hint);

/** As `gh` has it, `upstream` is the repository, and `origin` one's fork of it. */
const chooseRemotes: Program<{ readonly base: Remote; readonly head: Remote }> = Effect.gen(function* () {
  const remotes = yield* Git.remotes;
  const upstream = remotes.find(({ name }) => name === 'upstream');
  const others = remotes.filter((remote) => remote !== upstream);
  const head = others.find(({ name }) => name === 'origin') ?? (others.length > 1 ? null : (others[0] ?? upstream));
  if (!head) {
    const hint = remotes.length ? 'Run `git remote rename NAME origin`.' : 'Run `git remote add origin URL`.';
    return yield* unavailable('This repository has no remote named origin, by which to find its forge.', hint);
  }
  return { head, base: upstream && isSameForge(parseRemote(upstream.url), parseRemote(head.url)) ? upstream : head };
});

/** Whether only the operator can have written it. What git tracks may come from anyone's branch. */
const isOperators = ({ file }: ForgeSettings): Program<boolean> =>
  Effect.gen(function* () {
    if (file !== LOCAL_FILE) return file !== SHARED_FILE;
    const { checkout, directory } = yield* Project;
    const { commit } = yield* Git.head(checkout);
    // Folder by folder, since one of them may be a link or a submodule, or be spelt in another case.
    const entries = commit ? yield* Git.children(commit, [directory, joinPath(directory, '.assay')]) : [];
    const [folder, path] = [joinPath(directory, '.assay'), joinPath(directory, file)];
    return !entries.some(
      (entry) =>
        entry.path.toLowerCase() === path.toLowerCase() ||
        (entry.path.toLowerCase() === folder.toLowerCase() && (entry.path !== folder || entry.mode !== '040000')),
    );
  });

const GH_TIMEOUT_MS = 20_000;

const tokenOfGh = (host: string): Program<string | null> =>
  Effect.gen(function* () {
    const lines: string[] = [];
    const { exitCode } = yield* Runner.run({
      argv: ['gh', 'auth', 'token', '--hostname', host],
      cwd: yield* projectRoot,
      owner: 'forge',
      timeoutMs: GH_TIMEOUT_MS,
      onLine: (line) => Effect.sync(() => void lines.push(line.trim())),
    });
    return (exitCode === 0 && lines.findLast(Boolean)) || null;
  });

const findToken = (kind: ForgeKind, url: string, isNamed: boolean): Program<Redacted.Redacted<string>> =>
  Effect.gen(function* () {
    const [{ env }, { host }] = [yield* Home, new URL(url)];
    const names = tokenVariables(kind, url, isNamed);
    const name = names.find((each) => env[each]?.trim());
    const token = name ? env[name]?.trim() : kind === 'github' && (yield* tokenOfGh(host));
    if (!token) {
      const hint =
        kind === 'github'
          ? `Set ${names[0]}, or run \`gh auth login --hostname ${host}\`.`
          : `Make one at ${url}/user/settings/applications, and put it in GITEA_TOKEN.`;
      return yield* unavailable(`There is no token for ${url}.`, hint);
    }
    if (/^[!-~]+$/.test(token)) return Redacted.make(token);
    const message = `The token from ${name ?? '`gh auth token`'} has a space or another character that no token has.`;
    return yield* unavailable(message, 'Give the token alone.');
  });

/** The forge of this repository. It is sent nothing yet, except that an unknown host is asked what it is. */
export const locateForge: Program<ForgeSite> = Effect.gen(function* () {
  const [forge, { env }, written] = [yield* Forge, yield* Home, yield* readForgeSettings];
  const { base, head } = yield* chooseRemotes;
  const remote = parseRemote(base.url);
  const tables = written.filter((table) => CONFIG_FILES.some((file) => file === table.file) || concerns(table, remote));
  const stated: Partial<ForgeSettings> = Object.assign({}, ...tables);

  const url = stated.url ? siteOf(stated.url) : remote.site;
  if (!url) return yield* unavailable(`The remote ${base.name} names no forge: it is a folder, or an alias.`, WRITE_IT);
  const naming = tables.filter((table) => table.url && siteOf(table.url) === url);
  const isNamed = isNamedIn(env, url) || (yield* Effect.exists(naming, isOperators));
  if (!isNamed && !isAt(remote, url)) {
    return yield* unavailable(
      `${naming.at(-1)?.file} names the forge ${url}, which is not where the remote ${base.name} is. ` +
        'A file that git can bring from anyone may not send your token elsewhere.',
      `If that forge is yours, name it under [forge] in ${LOCAL_FILE}, untracked, or in $ASSAY_HOME/config.toml.`,
    );
  }

  const kind =
    (stated.kind === 'forgejo' ? 'gitea' : stated.kind) ??
    knownKind(new URL(url).hostname) ??
    (yield* forge.identify(url));
  if (!kind) return yield* unavailable(`${url} does not answer as GitHub, Gitea or Forgejo would.`, WRITE_IT);

  const repository = stated.repository ?? remote.repository;
  if (!repository) {
    const hint = `Write repository = "OWNER/NAME" under [forge] in ${LOCAL_FILE}.`;
    return yield* unavailable(`The address of the remote ${base.name} does not end in an owner and a name.`, hint);
  }
  const [fetched, pushed] = [parseRemote(head.url), parseRemote(head.pushUrl)];
  const pushesToFork = isSameForge(fetched, pushed) && pushed.repository && pushed.repository !== fetched.repository;
  const fork = pushesToFork ? pushed.repository : head !== base && fetched.repository;

  const token = yield* findToken(kind, url, isNamed);
  const access = (name: string, ...addresses: ReadonlyArray<string>): RemoteAccess =>
    addresses.map(parseRemote).every((each) => each.transport !== 'http' || isAt(each, url))
      ? { name, token }
      : { name };
  const address = { kind, url, repository, headRepository: fork || repository, token };
  return {
    address,
    client: yield* forge.connect(address),
    baseRemote: access(base.name, base.url, base.pushUrl),
    headRemote: pushesToFork ? access(head.pushUrl, head.pushUrl) : access(head.name, head.url, head.pushUrl),
  };
});

/** Meanwhile the token is masked like any other secret, though it may be in no variable. */
export const withForge = <A>(use: (site: ForgeSite) => Program<A>): Program<A> =>
  Effect.flatMap(locateForge, (site) => withSecrets(use(site), [Redacted.value(site.address.token)]));
