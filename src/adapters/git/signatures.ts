// Signatures by the key, and through the program, that git itself would use.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import { shellWord } from '../../core/shell/quote.ts';
import { oneLine } from '../../core/text.ts';
import type { Answer, GitService } from '../../services/git.ts';
import { onDisk } from '../filesystem/disk.ts';
import { linesOf } from '../process/output.ts';
import type { GitCli, GitOutput } from './cli.ts';
import { type Repository, withScratch, writeFiles } from './repository.ts';

/**
 * Git's own, since lists of signers often allow no other. What is signed here cannot pass for a commit or a tag, which
 * begin with other words.
 */
const NAMESPACE = ['-n', 'git'];

const ANY_STATUS = Array.from({ length: 255 }, (_, at) => at + 1);

const setting = (git: GitCli, key: string, ...flags: ReadonlyArray<string>): Answer<string> =>
  git.text(['config', ...flags, '--get', key], { accept: [1] });

const pathSetting = (git: GitCli, key: string): Answer<string> => setting(git, key, '--type=path');

/** As an alias, a command has the folder and the variables that git would give it. It keeps the terminal, for a passphrase. */
const runCommand = (git: GitCli, command: string, input?: string): Answer<GitOutput> =>
  git
    .with({ settings: { 'alias.assay-ssh': `!${command}` } })
    .run(['assay-ssh'], { accept: ANY_STATUS, attached: true, input });

const keygen = (git: GitCli, args: ReadonlyArray<string>, input?: string): Answer<GitOutput> =>
  Effect.flatMap(pathSetting(git, 'gpg.ssh.program'), (program) =>
    runCommand(git, [program || 'ssh-keygen', '-Y', ...args].map(shellWord).join(' '), input),
  );

const unsignable = (reason: string): AssayError =>
  failure(
    'git_failed',
    `Git is set to sign with an SSH key, and the evidence could not be signed: ${oneLine(reason) || 'no reason was given.'}`,
    'Check that `git commit -S` works here, then run the command again.',
  );

/** A path, or a public key whose other half an agent holds. Empty if git does not sign with SSH. */
const signingKey = (git: GitCli): Answer<string> =>
  Effect.gen(function* () {
    if ((yield* setting(git, 'gpg.format')) !== 'ssh') return '';
    const key = yield* pathSetting(git, 'user.signingKey');
    const command = key ? '' : yield* setting(git, 'gpg.ssh.defaultKeyCommand');
    if (!command) return key;
    const { status, stdout, stderr } = yield* runCommand(git, command);
    const [first] = linesOf(stdout.toString());
    return status === 0 && first ? first : yield* unsignable(`gpg.ssh.defaultKeyCommand gave no key. ${stderr}`);
  });

/** The shell's words for a program that it cannot start, and those of an ssh-keygen from before signatures. */
const CANNOT_VERIFY = /not found|Permission denied|cannot run|unknown option|usage: ssh-keygen|Unsupported operation/;

export function signatureOperations(repository: Repository): Pick<GitService, 'sign' | 'signerOf'> {
  const { git } = repository;

  const signWith = (key: string, text: string): Answer<string> =>
    withScratch(repository, (folder) =>
      Effect.gen(function* () {
        const literal = /^(?:key::|(?=ssh-))(.*)/s.exec(key)?.[1];
        yield* writeFiles(folder, [
          { path: 'text', content: text },
          { path: 'key.pub', content: literal ?? '' },
        ]);
        const file = literal === undefined ? key : join(folder, 'key.pub');
        const { status, stderr } = yield* keygen(git, ['sign', ...NAMESPACE, '-f', file, join(folder, 'text')]);
        if (status !== 0) return yield* unsignable(stderr);
        const signature = onDisk('read', join(folder, 'text.sig'), (path) => readFileSync(path, 'utf8'));
        return yield* Effect.mapError(signature, () => unsignable('the program wrote no signature.'));
      }),
    );

  return {
    sign: (text) => Effect.flatMap(signingKey(git), (key) => (key ? signWith(key, text) : Effect.succeed(null))),

    signerOf: (text, signature, signers) =>
      withScratch(repository, (folder) =>
        Effect.gen(function* () {
          yield* writeFiles(folder, [
            { path: 'signers', content: signers },
            { path: 'signature', content: signature },
          ]);
          const files = ['-f', join(folder, 'signers'), '-s', join(folder, 'signature')];
          const found = yield* keygen(git, ['find-principals', ...files]);
          if (found.status !== 0 && CANNOT_VERIFY.test(found.stderr)) {
            const message = `The signature could not be checked: ${oneLine(found.stderr)}`;
            return yield* failure('git_failed', message, 'Install the ssh-keygen of OpenSSH 8.2 or newer.');
          }
          const [, line, reason] = /signers:(\d+): ((?:invalid|bad) .*)/.exec(found.stderr) ?? [];
          if (line) {
            const hint = 'Correct it. `man ssh-keygen` has the format, under ALLOWED SIGNERS.';
            return yield* failure('invalid_input', `Line ${line} of the signers cannot be read: ${reason}.`, hint);
          }
          const revoked = yield* pathSetting(git, 'gpg.ssh.revocationFile');
          for (const name of found.status === 0 ? linesOf(found.stdout.toString()) : []) {
            const args = ['verify', ...NAMESPACE, ...files, '-I', name, ...(revoked ? ['-r', revoked] : [])];
            if ((yield* keygen(git, args, text)).status === 0) return name;
          }
          return null;
        }),
      ),
  };
}
