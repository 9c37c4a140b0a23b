import { type AssayError, failure } from '../../core/errors.ts';

export const OLDEST_GIT = '2.38';

export const noGit = (): AssayError =>
  failure('git_failed', 'git was not found on the PATH.', `Install git ${OLDEST_GIT} or newer.`);

const DIAGNOSES: ReadonlyArray<readonly [RegExp, 'io_failed' | 'git_failed', string]> = [
  [
    /No space left on device|quota exceeded|Out of diskspace/i,
    'io_failed',
    'Free some disk space, then run the command again.',
  ],
  [
    /Read-only file system|Permission denied|insufficient permission|Operation not permitted/,
    'io_failed',
    'Check that you may read and write the repository and its files, then run the command again.',
  ],
  [
    /tell me who you are|empty ident|auto-detect/,
    'git_failed',
    'Set `git config user.name` and `git config user.email`, then run the command again.',
  ],
  [
    /cannot lock references/,
    'git_failed',
    'Wait for the other git command to end. If none is running, delete `reftable/tables.list.lock` from the git folder. Then run the command again.',
  ],
  [
    /(smudge|clean) filter .* failed/,
    'git_failed',
    'Check that the filter is installed and has its key (for git-crypt, run `git-crypt unlock`), then run the command again.',
  ],
  [
    /unrelated histories/,
    'git_failed',
    'In a shallow clone, run `git fetch --unshallow`. Otherwise choose a base that shares history with the work.',
  ],
];

const MESSAGE_LIMIT_CHARS = 2000;

/** The lock file that git says is in its way. */
export const lockIn = (stderr: string): string | undefined =>
  /Unable to create '(.*\.lock)': File exists/.exec(stderr)?.[1];

export function gitFailure(command: string, stderr: string): AssayError {
  const lock = lockIn(stderr);
  if (lock) {
    return failure(
      'git_failed',
      `Another git holds ${lock}, or left it behind. Assay does not know it for its own, and has left it alone.`,
      'Wait for the other git command to end. If none is running, delete that file. Then run the command again.',
    );
  }
  const [, code = 'git_failed', hint = 'Look at the repository with `git status`, then run the command again.'] =
    DIAGNOSES.find(([pattern]) => pattern.test(stderr)) ?? [];
  const [lead = ''] = stderr.trim().split('\n\n');
  const reason = lead.replace(/^(fatal|error): /gm, '').slice(-MESSAGE_LIMIT_CHARS);
  return failure(code, `git ${command} failed: ${reason || 'it gave no reason.'}`, hint);
}

export const signingFailure = ({ message }: AssayError): AssayError =>
  failure(
    'git_failed',
    `commit.gpgSign is on, and the commit could not be signed. ${message}`,
    'Check that `git commit -S` works here, then run the command again.',
  );

/** An address, or a text with addresses in it, less what stands before each `@`: over HTTP a lone name may be a token. */
export const withoutPasswords = (text: string): string =>
  text.replace(/\b(https?:\/\/)[^\s/]*@/gi, '$1').replace(/(:\/\/[^\s/:@]*):[^\s/]*@/g, '$1@');

export const remoteFailure = (verb: 'fetch from' | 'push to', name: string, reason: string): AssayError =>
  failure(
    'forge_unavailable',
    withoutPasswords(`Git could not ${verb} ${name}: ${reason}`).slice(0, MESSAGE_LIMIT_CHARS),
    withoutPasswords(`Check that git can ${verb} ${name} without asking a question, then run the command again.`),
  );
