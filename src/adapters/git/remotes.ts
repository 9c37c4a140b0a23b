import * as Effect from 'effect/Effect';
import * as Redacted from 'effect/Redacted';
import type { AssayError } from '../../core/errors.ts';
import type { Answer, GitService, RefUpdate, Remote, RemoteAccess } from '../../services/git.ts';
import { linesOf } from '../process/output.ts';
import type { GitCli } from './cli.ts';
import { remoteFailure, withoutPasswords } from './failures.ts';
import { FULL_ID, fitAsArguments } from './formats.ts';
import { commitsNamed } from './refs.ts';
import type { Repository } from './repository.ts';

const LISTING_LIMIT_MS = 60_000;
const TRANSFER_LIMIT_MS = 30 * 60_000;

/** Git has no terminal, so ssh cannot ask there. This keeps it, and the credential manager, from opening a window. */
const NO_QUESTIONS = { SSH_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' };

const TOKEN_HELPER = `!f() { test "$1" != get || printf 'username=x-access-token\\npassword=%s\\n' "$ASSAY_GIT_TOKEN"; }; f`;

/** A forge says "not found" of a private repository. */
const UNAUTHORIZED = /could not read|authenticat|authoriz|credentials|error: 40[134]|not found|denied/i;

const ANY_FAILURE = [1, 2, 128];

interface Connection extends RemoteAccess {
  readonly git: GitCli;
  readonly verb: 'fetch from' | 'push to';
  /** What git is given: mostly the name. */
  readonly target: string;
  readonly url: string;
}

interface Reply {
  readonly isDone: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** A remote may push to several addresses. The first is the one that counts. */
const readRemotes = (git: GitCli): Answer<ReadonlyArray<Remote & { readonly pushesToOne: boolean }>> =>
  Effect.map(git.text(['remote', '-v']), (text) => {
    const lines = linesOf(text).map((line) => /^(.*?)\t(.*) \((fetch|push)\)(?: \[.*\])?$/.exec(line) ?? []);
    return lines.flatMap(([, name = '', url = '', kind]) => {
      const pushUrls = lines.flatMap((line) => (line[1] === name && line[3] === 'push' ? (line[2] ?? []) : []));
      return kind === 'fetch' ? { name, url, pushUrl: pushUrls[0] ?? url, pushesToOne: pushUrls.length < 2 } : [];
    });
  });

/** Git hands a password that worked to every helper, to be stored. So the token's helper is the only one. */
function withToken({ git, url, token }: Connection): GitCli | null {
  if (!token || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return null;
  return git.with({
    env: { ASSAY_GIT_TOKEN: Redacted.value(token), GIT_ASKPASS: '' },
    settings: { 'credential.helper': '', [`credential.${new URL(url).origin}.helper`]: TOKEN_HELPER },
  });
}

function refusal({ verb, name, token, url }: Connection, words: string): AssayError {
  const lines = linesOf(words).map((line) => line.replace(/^(fatal|error): /, '').trim());
  const reason = lines.filter((line) => !/^(hint:.*|remote:|)$/.test(line)).join('\n') || 'it gave no reason.';
  // A server may quote what it was given.
  const secrets = [token && Redacted.value(token), URL.canParse(url) && new URL(url).password].flatMap(
    (each) => each || [],
  );
  return remoteFailure(
    verb,
    name,
    secrets.reduce((text, secret) => text.replaceAll(secret, '[hidden]'), reason),
  );
}

const talk = (connection: Connection, args: ReadonlyArray<string>, limitMs: number, input?: string): Answer<Reply> =>
  Effect.gen(function* () {
    const attempt = (git: GitCli, words: ReadonlyArray<string>): Answer<Reply> =>
      git.run(words, { accept: ANY_FAILURE, input }).pipe(
        Effect.mapBoth({
          onSuccess: ({ status, stdout, stderr }) => ({ isDone: status === 0, stdout: stdout.toString(), stderr }),
          onFailure: ({ message }) => refusal(connection, message),
        }),
        Effect.timeoutFail({
          duration: limitMs,
          onTimeout: () => refusal(connection, `it was still not done after ${limitMs / 1000} seconds.`),
        }),
      );
    const reply = yield* attempt(connection.git, args);
    const second = !reply.isDone && UNAUTHORIZED.test(reply.stderr) && withToken(connection);
    if (!second) return reply;
    // Git asks no helper while the address holds a password.
    const { target, url } = connection;
    const address = new URL(url).password ? withoutPasswords(url) : target;
    return yield* attempt(
      second,
      args.map((word) => (word === target ? address : word)),
    );
  });

const orRefusal = (connection: Connection, reply: Answer<Reply>): Answer<string> =>
  Effect.flatMap(
    reply,
    ({ isDone, stdout, stderr }): Answer<string> => (isDone ? Effect.succeed(stdout) : refusal(connection, stderr)),
  );

/** A pattern matches the end of a name, so the answer may hold more than was asked for. */
const listRefs = (connection: Connection, refs: ReadonlyArray<string>): Answer<ReadonlyMap<string, string>> =>
  Effect.map(
    orRefusal(
      connection,
      talk(connection, ['ls-remote', '--', connection.target, ...(fitAsArguments(refs) ? refs : [])], LISTING_LIMIT_MS),
    ),
    (text) => new Map(linesOf(text).map((line) => line.split('\t').reverse() as [string, string])),
  );

/** Those of the commits that keep files in LFS, if LFS is set up here. */
const usingLfs = (git: GitCli, commits: ReadonlyArray<string>): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!(yield* git.succeeds(['config', '--get-regexp', '^filter\\.lfs\\.(clean|process)$']))) return [];
    const globbing = git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
    return yield* Effect.filter(commits, (commit) =>
      globbing.succeeds(['grep', '-qF', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']),
    );
  });

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-prune', '--no-recurse-submodules', '--no-write-fetch-head'];

/** Commits are asked for by ID, so that no file or ref is shared with another fetch. */
const fetchFrom = (connection: Connection, refs: ReadonlyArray<string>): Answer<ReadonlyArray<string | null>> =>
  Effect.gen(function* () {
    const { git, target } = connection;
    const bring = (ids: ReadonlyArray<string>, ...flags: ReadonlyArray<string>): Answer<Reply> =>
      talk(connection, [...FETCH, ...flags, '--stdin', '--', target], TRANSFER_LIMIT_MS, `${ids.join('\n')}\n`);
    const listed = yield* listRefs(connection, refs);
    const tips = refs.flatMap((ref) => listed.get(ref) ?? []);
    const ids = refs.map((ref) => listed.get(ref) ?? (FULL_ID.test(ref) ? ref : ''));
    const before = yield* commitsNamed(git, ids);
    if (tips.length) yield* orRefusal(connection, bring(tips));
    for (const id of refs.filter((ref) => FULL_ID.test(ref))) {
      if ((yield* commitsNamed(git, [id]))[0]) continue;
      const isShallow = (yield* git.text(['rev-parse', '--is-shallow-repository'])) === 'true';
      // The remote has just answered, so a failure means that it does not give this commit.
      yield* bring([id], ...(isShallow ? ['--depth=1'] : []));
    }
    const commits = yield* commitsNamed(git, ids);
    const arrived = commits.flatMap((commit, at) => (commit && !before[at] ? commit : []));
    // As in any checkout of Assay's, a file that cannot be had stays a pointer.
    for (const commit of yield* usingLfs(git, arrived)) {
      yield* talk(connection, ['lfs', 'fetch', target, commit], TRANSFER_LIMIT_MS);
    }
    return commits;
  });

/** Does what the hook of LFS would, since no hook runs. */
const uploadLfs = (connection: Connection, updates: ReadonlyArray<RefUpdate>): Answer<void> =>
  Effect.gen(function* () {
    const { git, target, url } = connection;
    const commits = updates.map(({ to }) => to);
    if (!(yield* usingLfs(git, commits)).length) return;
    const input = updates.map(({ ref, from, to }) => `${to} ${to} ${ref} ${from ?? '0'.repeat(to.length)}\n`).join('');
    const reply = yield* talk(connection, ['lfs', 'pre-push', target, withoutPasswords(url)], TRANSFER_LIMIT_MS, input);
    if (!reply.isDone) yield* refusal(connection, `${reply.stderr}\n${reply.stdout}`);
  });

const PUSH = ['push', '--quiet', '--atomic', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];

const pushTo = (connection: Connection, listing: Connection, updates: ReadonlyArray<RefUpdate>): Answer<boolean> =>
  Effect.gen(function* () {
    const refs = updates.map(({ ref }) => ref);
    /** `null` while the push is still to be made. */
    const outcome = Effect.map(listRefs(listing, refs), (now) => {
      const due = updates.filter(({ ref, to }) => now.get(ref) !== to);
      return due.length && due.every(({ ref, from }) => (now.get(ref) ?? null) === from) ? null : !due.length;
    });
    const known = yield* outcome;
    if (known !== null) return known;
    yield* uploadLfs(connection, updates);
    const leases = updates.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ''}`);
    const args = [...PUSH, ...leases, '--', connection.target, ...updates.map(({ ref, to }) => `${to}:${ref}`)];
    const { isDone, stderr } = yield* talk(connection, args, TRANSFER_LIMIT_MS);
    // Servers word a lost race in many ways, and an answer may be lost. The refs tell.
    return isDone || ((yield* Effect.orElseSucceed(outcome, () => null)) ?? (yield* refusal(connection, stderr)));
  });

export function remoteOperations(
  repository: Repository,
): Pick<GitService, 'remotes' | 'remoteRefs' | 'fetch' | 'push'> {
  const git = repository.git.with({
    env: NO_QUESTIONS,
    settings: { 'lfs.url': null, 'http.lowSpeedLimit': '1', 'http.lowSpeedTime': '300' },
  });
  const urlOf = (name: string): Answer<string> => git.text(['ls-remote', '--get-url', '--', name]);
  const toRead = (access: RemoteAccess): Answer<Connection> =>
    Effect.map(urlOf(access.name), (url) => ({ ...access, git, verb: 'fetch from', target: access.name, url }));
  return {
    remotes: Effect.map(readRemotes(git), (remotes) =>
      remotes.map(({ name, url, pushUrl }) => ({
        name,
        url: withoutPasswords(url),
        pushUrl: withoutPasswords(pushUrl),
      })),
    ),

    remoteRefs: (access, prefix) =>
      Effect.gen(function* () {
        const listed = yield* listRefs(yield* toRead(access), [`${prefix}*`]);
        return [...listed.keys()].filter((ref) => ref.startsWith(prefix) && !ref.endsWith('^{}')).sort();
      }),

    fetch: (access, refs) => Effect.flatMap(toRead(access), (connection) => fetchFrom(connection, refs)),

    push: (access, updates) =>
      Effect.gen(function* () {
        const { name } = access;
        const remote = (yield* readRemotes(git)).find((each) => each.name === name);
        const url = remote?.pushUrl ?? (yield* urlOf(name));
        const byName: Connection = { ...access, git, verb: 'push to', target: name, url };
        if (!remote) return yield* pushTo(byName, byName, updates);
        const byAddress = { ...byName, target: url };
        // After a push by name, git moves the refs that track the remote's. A mirror's are the branches here.
        const isMirror = yield* git.succeeds(['config', '--get', `remote.${name}.fetch`, ':refs/(heads/|\\*)']);
        const named = { ...byName, git: git.with({ settings: { [`remote.${name}.mirror`]: 'false' } }) };
        const connection = remote.pushesToOne && !isMirror ? named : byAddress;
        return yield* pushTo(connection, url === remote.url ? byName : byAddress, updates);
      }),
  };
}
