import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { expect, it, onTestFinished, vi } from 'vitest';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;
const TEXT = 'DSSEv1 é\n';

function withKey(settings) {
  const { top, env, sh, repository, open } = sandbox();
  const repo = repository('repo');
  sh(top, `ssh-keygen -q -t ed25519 -N '' -C '' -f "ada's key"; git config --global gpg.format ssh`);
  const key = fs.readFileSync(`${top}/ada's key.pub`, 'utf8').trim();
  sh(repo, `KEY='${key}'\n${settings}`);
  return { top, env, sh, repo, key, git: open(repo, { SSH_AUTH_SOCK: `${top}/agent` }).git };
}

const BY_PATH = `git config user.signingKey "~/ada's key"`;

it('says who signed, if they are listed and the text is the same', async () => {
  const { top, sh, repo, key, git } = withKey(BY_PATH);
  const signature = await run(git.sign(TEXT));
  const signerOf = (signers, text = TEXT, signed = signature) => run(git.signerOf(text, signed, `${signers}\n`));
  const other = sh(top, "ssh-keygen -q -t ed25519 -N '' -f other; cat other.pub");
  expect(await signerOf(`bob ${other}\nada@example.com namespaces="git" ${key}`)).toBe('ada@example.com');
  expect(await signerOf(`bob ${other}`)).toBe(null);
  expect(await signerOf(`ada ${key}`, 'Another text')).toBe(null);
  expect(await signerOf(`ada ${key}`, TEXT, 'No signature')).toBe(null);
  expect(await signerOf(`ada namespaces="file" ${key}`)).toBe(null);
  expect(await signerOf(`ada valid-before="20000101" ${key}`)).toBe(null);
  await expect(signerOf(`ada namespace=git ${key}`)).rejects.toThrow('Line 1 of the signers');
  sh(repo, `git config gpg.ssh.revocationFile "~/ada's key.pub"`);
  expect(await signerOf(`ada ${key}`)).toBe(null);
  sh(repo, 'git config gpg.ssh.program absent-keygen');
  await expect(signerOf(`ada ${key}`)).rejects.toThrow('could not be checked');
});

it.for([
  'git config user.signingKey "key::$KEY"',
  'git config user.signingKey "$KEY"',
  `git config user.signingKey "$HOME/ada's key.pub"`,
  "git config gpg.ssh.defaultKeyCommand 'ssh-add -L'",
])('signs through an agent after `%s`', async (setting) => {
  const { top, env, sh, key, git } = withKey(setting);
  const agent = spawn('ssh-agent', ['-D', '-a', `${top}/agent`], { env, stdio: 'ignore' });
  onTestFinished(() => void agent.kill('SIGKILL'));
  await vi.waitFor(() => sh(top, `SSH_AUTH_SOCK=agent ssh-add "ada's key"; rm "ada's key"`), 20_000);
  expect(await run(git.signerOf(TEXT, await run(git.sign(TEXT)), `ada ${key}\n`))).toBe('ada');
});

it("signs with the user's program", async () => {
  const { top, git } = withKey(`${BY_PATH}; git config gpg.ssh.program "$HOME/my signer"`);
  fs.writeFileSync(`${top}/my signer`, '#!/bin/sh\nfor file; do :; done; echo "$1 $2 $3 $4" >"$file.sig"\n', {
    mode: 0o755,
  });
  expect(await run(git.sign(TEXT))).toBe('-Y sign -n git\n');
});

it.for(['true', `${BY_PATH}; git config gpg.format openpgp`])('signs nothing after `%s`', async (setting) => {
  expect(await run(withKey(setting).git.sign(TEXT))).toBe(null);
});

it.for([
  'git config user.signingKey absent',
  'git config user.signingKey "key::$KEY"',
  `${BY_PATH}; git config gpg.ssh.program true`,
])('fails after `%s`', async (setting) => {
  await expect(run(withKey(setting).git.sign(TEXT))).rejects.toThrow('could not be signed');
});
