import * as fs from 'node:fs';
import { expect, it } from 'vitest';
import { keyedHash } from '../../src/features/sessions/hook/hash.ts';
import { KEPT_CHARS } from '../../src/features/sessions/model/hook/privacy.ts';
import { bareProject, session } from './session.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const SHAPELESS = 'correct horse battery';

function played(test, settings, env = {}) {
  const repo = bareProject(test, { 'home/.assay/config.toml': `[observer]\n${settings}\n` });
  const agent = session(repo, { env: { DB_PASSWORD: SHAPELESS, ...env } });
  agent.start();
  agent.prompt(`Deploy the kettle with ${TOKEN} or ${SHAPELESS}`);
  agent.prompt(`${'x '.repeat(KEPT_CHARS.prompt / 2 - 10)}${TOKEN}`);
  agent.denialOf(`git push -f https://me:${TOKEN}@example.com/a.git`);
  agent.ran(`TOKEN=${TOKEN} make teapot`, `saucer ${TOKEN}`);
  agent.edited(`spoon-${TOKEN}.js`);
  agent.stop(`The sugar is ${SHAPELESS}`);
  const kept = [agent.stored(), ...agent.logged].join('\n');
  return {
    agent,
    kept,
    words: ['kettle', 'teapot', 'spoon', 'saucer', 'sugar', 'repo"'].filter((it) => kept.includes(it)),
  };
}

it.for([
  ['', ['kettle', 'teapot', 'spoon', 'repo"']],
  ['previews = true\nlive_log = true', ['kettle', 'teapot', 'spoon', 'saucer', 'sugar', 'repo"']],
  ['raw_payloads = true', ['kettle', 'teapot', 'spoon', 'saucer', 'sugar', 'repo"']],
  ['strict = true\npreviews = true\nraw_payloads = true\nlive_log = true', []],
  ['previews = tru', []],
])('keeps, with %j, no secret and only %j', ([settings, expected], test) => {
  const { kept, words } = played(test, settings);
  expect(words).toEqual(expected);
  for (const secret of [TOKEN.slice(0, 12), SHAPELESS]) expect(kept).not.toContain(secret);
});

it('keeps its files from other users', (test) => {
  const { agent } = played(test, '');
  const own = agent.files().filter((path) => !path.endsWith('.toml'));
  expect(new Set(own.map((path) => fs.statSync(path).mode & 0o777))).toEqual(new Set([0o600]));
});

it("gives equal texts one hash, which another user's key does not give", (test) => {
  const hashes = [1, 2].map(
    () =>
      new Set(
        played(test, '')
          .agent.spooled()
          .map(({ cwd }) => cwd.hash),
      ),
  );
  expect(hashes.map(({ size }) => size)).toEqual([1, 1]);
  const prompts = [1, 2].map(() => played(test, '').agent.spooled()[1].prompt.hash);
  expect(prompts[0]).not.toBe(prompts[1]);
});

it('tells apart texts that hardly differ', (test) => {
  const hash = keyedHash(bareProject(test).scratch);
  const long = 'x'.repeat(300);
  const texts = ['', '\0', '\0\0', ...Array.from(long, (_, at) => `${long.slice(0, at)}y${long.slice(at)}`)];
  texts.push(...Array.from({ length: 5000 }, (_, count) => `${count} passed`));
  expect(new Set(texts.map(hash)).size).toBe(texts.length);
});

it('logs a line of JSON for each observation, and only when asked', (test) => {
  expect(played(test, '').agent.logged).toEqual([]);
  const { agent } = played(test, '', { ASSAY_TRACE_LOG: '1' });
  agent.ran('echo \x1b[2Ja\nb');
  expect(agent.logged.map((line) => JSON.parse(line))).toEqual(agent.spooled());
});

it("keeps no value of the project's .env files, but those of an example", (test) => {
  const repo = bareProject(test, {
    'repo/.env': 'DB_PW=quillfeather\nREGION=northern\n',
    'repo/.env.example': 'DB_PW=teakettle\n',
    'repo/api/.env.local': 'API_TOKEN=marmalade\n',
  });
  const agent = session(repo, { cwd: `${repo.root}/api` });
  agent.prompt('Log in to northern with quillfeather, and not teakettle');
  agent.ran('./login marmalade');
  expect(agent.stored().match(/northern|quillfeather|teakettle|marmalade/g)).toEqual(['northern', 'teakettle']);
});
