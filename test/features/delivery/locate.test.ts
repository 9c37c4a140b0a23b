import * as Effect from 'effect/Effect';
import * as Redacted from 'effect/Redacted';
import { describe, expect, it } from 'vitest';
import { masked } from '../../../src/engine/secrets.ts';
import { parseRemote } from '../../../src/features/delivery/model/remote.ts';
import { locateForge, withForge } from '../../../src/features/delivery/operations/locate.ts';
import { Git } from '../../../src/services/git.ts';
import { Home } from '../../../src/services/home.ts';
import { addForge } from '../../../src/testing/forge.ts';
import { createWorld } from '../../../src/testing/world.ts';

const [SHARED, LOCAL] = ['.assay/config.toml', '.assay/config.local.toml'];
const TOKENS = { GH_TOKEN: 'gh', GH_ENTERPRISE_TOKEN: 'enterprise', GITEA_TOKEN: 'gitea' };

const table = (kind, url, more = '') => `[forge]\nkind = "${kind}"\nurl = "${url}"\n${more}`;

async function locate(origin, { env = TOKENS, tracked = {}, local, user, remotes = {}, pushUrl, programs } = {}) {
  const world = await createWorld({ files: { 'a.txt': 'a', ...tracked }, programs });
  for (const [name, url] of Object.entries({ ...(origin && { origin }), ...remotes })) world.addRemote(name, url);
  if (local) await world.write({ [LOCAL]: local });
  if (user) await world.write({ 'config.toml': user }, '/assay-home');
  const { address, baseRemote, headRemote } = await world.run(
    locateForge.pipe(
      Effect.updateService(Home, (home) => ({ ...home, env })),
      Effect.updateService(Git, (git) => ({
        ...git,
        remotes: Effect.map(git.remotes, (all) => all.map((each) => ({ ...each, pushUrl: pushUrl ?? each.url }))),
      })),
    ),
  );
  const shown = ({ name, token }) => (token ? name : `${name}, without the token`);
  return { ...address, token: Redacted.value(address.token), base: shown(baseRemote), head: shown(headRemote) };
}

const refusal = (message) => ({ code: 'forge_unavailable', message: expect.stringContaining(message) });

it.each([
  ['https://github.com/acme/shop.git', 'https://github.com'],
  ['https://www.GitHub.com/acme/shop/', 'https://github.com'],
  ['https://me:p%40ss@github.com/acme/shop.git/', 'https://github.com'],
  ['git@github.com:acme/shop.git', 'https://github.com'],
  ['org-12@github.com:/acme/shop', 'https://github.com'],
  ['ssh://git@ssh.github.com:443/acme/shop.git', 'https://github.com'],
  ['acme@acme.ghe.com:acme/shop.git', 'https://acme.ghe.com'],
  ['git+ssh://git@Git.Corp.test:2222/acme/shop', 'https://git.corp.test'],
  ['http://127.0.0.1:3000/code/git/acme/shop.git', 'http://127.0.0.1:3000/code/git'],
  ['https://git.corp.test:443/acme/shop', 'https://git.corp.test'],
  ['git@[::1]:acme/shop.git', 'https://[::1]'],
  ['/srv/git/acme/shop.git', null],
  ['../a:b/acme/shop/.git', null],
  ['file:///srv/acme/shop', null],
])('%s is acme/shop at %s', (address, site) => {
  expect(parseRemote(address)).toMatchObject({ site, repository: 'acme/shop' });
});

describe('from the remote alone', () => {
  it.each([
    ['git@github.com:acme/shop.git', 'github', 'https://github.com', 'gh'],
    ['https://acme.ghe.com/acme/shop', 'github', 'https://acme.ghe.com', 'gh'],
    ['https://codeberg.org/acme/shop.git', 'gitea', 'https://codeberg.org', 'gitea'],
    ['git@forge.test:acme/shop.git', 'gitea', 'https://forge.test', 'gitea'],
  ])('%s is %s', async (origin, kind, url, token) => {
    const repositories = { repository: 'acme/shop', headRepository: 'acme/shop' };
    expect(await locate(origin)).toEqual({ kind, url, token, ...repositories, base: 'origin', head: 'origin' });
  });

  it.each([
    [null, 'no remote named origin'],
    ['/srv/acme/shop.git', 'names no forge'],
    ['https://other.test/acme/shop', 'does not answer as GitHub'],
    ['git@my host:acme/shop', 'names no forge'],
    ['https://github.com/shop', 'does not end in an owner and a name'],
  ])('%s is refused', async (origin, message) => {
    await expect(locate(origin)).rejects.toMatchObject(refusal(message));
  });

  it('takes the only remote, whatever its name', async () => {
    const remotes = { github: 'git@github.com:acme/shop' };
    expect(await locate(null, { remotes })).toMatchObject({ base: 'github', head: 'github' });
  });

  it('takes origin for a fork of upstream, if both are on one forge', async () => {
    const withUpstream = (upstream) => locate('git@github.com:me/mine.git', { remotes: { upstream } });
    expect(await withUpstream('https://github.com/acme/shop')).toMatchObject({
      repository: 'acme/shop',
      headRepository: 'me/mine',
      base: 'upstream',
      head: 'origin',
    });
    expect(await withUpstream('https://codeberg.org/acme/shop')).toMatchObject({
      repository: 'me/mine',
      base: 'origin',
    });
  });

  it("takes a remote's push address for a fork, and offers the token to no other host", async () => {
    const pushingTo = (pushUrl) => locate('https://github.com/acme/shop', { pushUrl });
    const fork = 'git@github.com:me/shop.git';
    expect(await pushingTo(fork)).toMatchObject({ repository: 'acme/shop', headRepository: 'me/shop', head: fork });
    expect((await pushingTo('https://mirror.test/acme/shop')).head).toBe('origin, without the token');
  });
});

describe('[forge]', () => {
  it.each(['/srv/acme/shop.git', 'work:acme/shop'])('names the forge of %s', async (origin) => {
    expect(await locate(origin, { local: table('forgejo', 'https://git.test/api/v1/') })).toMatchObject({
      kind: 'gitea',
      url: 'https://git.test',
      repository: 'acme/shop',
    });
  });

  it('names the repository', async () => {
    const local = table('github', 'https://api.github.com', 'repository = "acme/shop"');
    expect(await locate('../bare', { local })).toMatchObject({
      url: 'https://github.com',
      repository: 'acme/shop',
      headRepository: 'acme/shop',
    });
  });

  it('of the user gives way to a remote that is elsewhere', async () => {
    const urlOf = async (origin) => (await locate(origin, { user: table('gitea', 'https://git.test') })).url;
    expect(await urlOf('work:acme/shop')).toBe('https://git.test');
    expect(await urlOf('git@github.com:acme/shop')).toBe('https://github.com');
    expect(await urlOf('https://forge.test/acme/shop')).toBe('https://forge.test');
  });

  it.each([
    ['knid = "gitea"', 'The key "forge.knid" is not known', 'kind'],
    ['kind = "gitlab"', '"forge.kind" has the wrong kind of value', '"forgejo"'],
    ['url = "git.test"', '"forge.url" has the wrong kind of value', 'https://'],
    ['url = "https://[x"', '"forge.url" has the wrong kind of value', 'https://'],
    ['repository = "../user"', '"forge.repository" has the wrong kind of value', 'acme/shop'],
  ])('refuses %s', async (line, message, hint) => {
    await expect(locate('git@github.com:acme/shop', { local: `[forge]\n${line}\n` })).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringContaining(message),
      hint: expect.stringContaining(hint),
    });
  });

  it.each([
    [SHARED, 'https://git.test/acme/shop', 'https://other.test'],
    [LOCAL, 'https://git.test/acme/shop', 'https://other.test'],
    [SHARED, 'https://git.test/acme/shop', 'http://git.test'],
    [SHARED, 'https://git.test/acme/shop', 'https://git.test:8443'],
    [SHARED, 'git@git.test:acme/shop', 'http://git.test'],
    [SHARED, '/srv/acme/shop', 'https://other.test'],
  ])('in a tracked %s sends no token from %s to %s', async (file, origin, url) => {
    const tracked = { [file]: table('gitea', url) };
    await expect(locate(origin, { tracked })).rejects.toMatchObject(refusal(`${file} names the forge ${url}`));
  });

  it("in a tracked file may name the remote's own host", async () => {
    const tracked = { [SHARED]: table('gitea', 'https://git.test:3000/code') };
    expect((await locate('git@git.test:acme/shop', { tracked })).url).toBe('https://git.test:3000/code');
  });
});

describe('the token', () => {
  const [ORIGIN, NAMING] = ['https://hub.test/acme/shop', table('github', 'https://hub.test')];
  const tracked = { [SHARED]: NAMING };

  it.each([
    [{ tracked }, 'enterprise'],
    [{ tracked, env: { ...TOKENS, GH_HOST: 'other.test' } }, 'enterprise'],
    [{ tracked, env: { ...TOKENS, GH_HOST: 'hub.test' } }, 'gh'],
    [{ tracked, env: { GITHUB_TOKEN: 'job', GITHUB_SERVER_URL: 'https://hub.test' } }, 'job'],
    [{ local: NAMING }, 'gh'],
    [{ user: NAMING }, 'gh'],
  ])("of github.com goes to an Enterprise Server only on the operator's word: %j", async (options, token) => {
    expect((await locate(ORIGIN, options)).token).toBe(token);
  });

  it('comes from gh if no variable has it', async () => {
    const programs = { 'gh auth token --hostname hub.test': () => ({ exitCode: 0, output: 'stored\n' }) };
    expect((await locate(ORIGIN, { tracked, programs, env: { GH_TOKEN: 'gh' } })).token).toBe('stored');
  });

  it('may be missing, padded or broken', async () => {
    const withToken = (GH_TOKEN) => locate('git@github.com:acme/shop', { env: { ...TOKENS, GH_TOKEN } });
    await expect(withToken(' ')).rejects.toMatchObject({
      ...refusal('no token'),
      hint: expect.stringMatching(/GH_TOKEN/),
    });
    expect((await withToken('abc\r\n')).token).toBe('abc');
    await expect(withToken('Bearer abc')).rejects.toMatchObject(refusal('GH_TOKEN has a space'));
  });

  it('is masked while the forge is in use', async () => {
    const world = await createWorld({ files: { 'a.txt': 'a' } });
    await addForge(world);
    const shown = await world.run(withForge(({ address }) => masked(`It is ${Redacted.value(address.token)}.`)));
    expect(shown).toMatch(/^It is \[redacted.*\]\.$/i);
  });
});
