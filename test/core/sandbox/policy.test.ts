import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bubblewrapArguments, passwdWith, seatbeltArguments } from '../../../src/core/sandbox/command-line.ts';
import { accessAt, trailOf, View } from '../../../src/core/sandbox/view.ts';
import { isWithin } from '../../../src/core/tree.ts';
import { CHECKOUT, confined, HOME, linkTo, machineWith, PRIVATE, PROGRAM, ROOM, SOCKET, WORKSPACE } from './machine.ts';

const inHome = (files) => Object.fromEntries(Object.entries(files).map(([name, each]) => [`${HOME}/${name}`, each]));

describe('a check', () => {
  it('writes to its room, its private folders and the cache, and nowhere else', () => {
    const { policy, at } = confined();
    const writable = policy.rules.filter(({ access }) => access === 'write').map(({ path }) => path);
    expect(writable.sort()).toEqual([`${WORKSPACE}/cache/rooms`, `${PRIVATE}/home`, `${PRIVATE}/tmp`, ROOM].sort());
    expect(['~/.ssh/id_ed25519', `${CHECKOUT}/.env`, '/tmp/x', '/run/x'].map(at)).toEqual(Array(4).fill('none'));
    expect([at('/usr/bin/node'), policy.network]).toEqual(['read', false]);
  });

  it('does not see a checkout or a socket that lies outside the home folder', () => {
    const files = { '/srv/app/.env': '', '/srv/app/.git/config': '', '/var/lib/mysql/mysql.sock': SOCKET };
    const { at } = confined({ files, checkouts: ['/srv/app'], gitDir: '/srv/app/.git' });
    expect(Object.keys(files).map(at)).toEqual(['none', 'none', 'none']);
  });

  it('in a borrowed checkout cannot write its .git, nor read the ledger', () => {
    const { at, policy } = confined({ request: { top: CHECKOUT, isClean: false } });
    expect(['.env', '.git/config', '.git/assay/index'].map((name) => at(`${CHECKOUT}/${name}`))).toEqual([
      'write',
      'read',
      'none',
    ]);
    expect(policy.cache).toBe(`${WORKSPACE}/cache/checkouts`);
  });

  it("cannot write a submodule's .git either", () => {
    const files = {
      [`${CHECKOUT}/.gitmodules`]: '[submodule "lib"]\n\tpath = vendor/lib\n',
      [`${CHECKOUT}/vendor/lib/.git/config`]: '',
    };
    const { at } = confined({ files, request: { top: CHECKOUT, isClean: false } });
    expect(['a.c', '.git/config'].map((name) => at(`${CHECKOUT}/vendor/lib/${name}`))).toEqual(['write', 'read']);
  });

  it("cannot change a script that the user's git runs as a filter or for a login", () => {
    const files = {
      [`${CHECKOUT}/.git/config`]:
        '[filter "a"]\n\tclean = "python3 $(git rev-parse --show-toplevel)/tools/strip.py %f"\n',
      [`${HOME}/.gitconfig`]: '[filter "b"]\n\tsmudge = ./fill.sh\n[credential]\n\thelper = !./login.sh\n',
      ...Object.fromEntries(
        ['tools/strip.py', 'fill.sh', 'login.sh', 'tools/other.py'].map((name) => [`${ROOM}/${name}`, '']),
      ),
    };
    const { at, policy } = confined({ files });
    expect(['tools/strip.py', 'fill.sh', 'tools/other.py'].map((name) => at(`${ROOM}/${name}`))).toEqual([
      'read',
      'read',
      'write',
    ]);
    expect(at(`${ROOM}/login.sh`)).toBe('read');
    expect(policy.rules.map(({ path }) => path)).toContain(`${ROOM}/tools`);
  });

  it('reads the folders on PATH and their libraries, and not what lies beside them', () => {
    const files = inHome({
      'dotfiles/bin/tool': PROGRAM,
      'dotfiles/secrets.sh': '',
      '.cargo/bin/cargo': PROGRAM,
      '.cargo/credentials.toml': '',
      '.local/bin/tsc': linkTo('../../tools/node_modules/typescript/bin/tsc'),
      '.local/bin/notes': linkTo('../../notes.txt'),
      '.local/share/keyrings/login': '',
      'tools/node_modules/typescript/bin/tsc': PROGRAM,
      'notes.txt': '',
      'node/bin/node': PROGRAM,
      'node/lib/node_modules/npm/index.js': '',
    });
    const PATH = ['dotfiles/bin', '.cargo/bin', '.local/bin', 'node/bin', '', 'project']
      .map((name) => `${HOME}/${name}`)
      .join(':');
    const { at } = confined({ files, env: { PATH } });
    const readable = [
      'dotfiles/bin/tool',
      '.cargo/bin/cargo',
      'tools/node_modules/typescript/lib',
      'node/lib/node_modules',
    ];
    const hidden = [
      'dotfiles/secrets.sh',
      '.cargo/credentials.toml',
      '.local/share/keyrings',
      'notes.txt',
      '.ssh',
      'project/.env',
    ];
    expect(readable.filter((name) => at(`~/${name}`) !== 'read')).toEqual([]);
    expect(hidden.filter((name) => at(`~/${name}`) !== 'none')).toEqual([]);
  });

  it('is not led out of a checkout by a link that an agent could have made', () => {
    const files = { [`${CHECKOUT}/node_modules/.bin`]: linkTo(`${HOME}/.ssh`) };
    expect(confined({ files, env: { PATH: `${CHECKOUT}/node_modules/.bin` } }).at('~/.ssh/id_ed25519')).toBe('none');
  });

  it.each([
    ['DEPLOY_TOKEN', 'abc'],
    ['PGPASSWORD', 'postgres'],
    ['DATABASE_URL', 'postgres://postgres:postgres@localhost/app'],
    ['AWS_SECRET_ACCESS_KEY', 'x'],
    ['AWS_ACCESS_KEY_ID', 'AKIAJ4Q7ZK2M9XW3B6TN'],
    ['STRIPE', 'sk_live_4eC39HqLyjWDarjtT1zdp7dc'],
    ['NPM_TOKEN', 'decoy'],
    ['SSH_AUTH_SOCK', '/tmp/agent'],
  ])('does not see %s', (name, value) => {
    const { policy } = confined({ env: { [name]: value } });
    expect([policy.withheld, policy.env[name]]).toEqual([[name], null]);
  });

  it.each([
    ['LANG', 'en_US.UTF-8'],
    ['NODE_OPTIONS', '--max-old-space-size=4096'],
    ['DATABASE_URL', 'postgres://localhost/app'],
    ['TOKENIZERS_PARALLELISM', 'false'],
    ['GITHUB_SHA', '9fceb02d0ae598e95dc970b74767f19372d61af8'],
    ['JAVA_HOME', '/nix/store/7f3k9q2m8x1b5n6v0c4z8l2j6h0g4d1s-openjdk-17'],
    ['RUSTFLAGS', '-Ctarget-cpu=x86-64-v3'],
    ['TZ', 'America/Argentina/Buenos_Aires'],
    ['TARGET', 'x86_64-unknown-linux-gnu'],
  ])('sees %s', (name, value) => {
    expect(confined({ env: { [name]: value } }).policy.env).not.toHaveProperty(name);
  });
});

describe('Setup', () => {
  const given = {
    files: inHome({ '.npmrc': `//registry.example/:_authToken=\${WORK_TOKEN}\n` }),
    env: { WORK_TOKEN: 'a', OWN_TOKEN: 'b', NPM_TOKEN: 'c', DEPLOY_TOKEN: 'd', UV_PUBLISH_TOKEN: 'e' },
  };

  it("has the network, and the package managers' settings and tokens", () => {
    const { policy, at } = confined({
      ...given,
      request: { purpose: 'setup', settings: [`_authToken=\${OWN_TOKEN}`] },
    });
    expect(policy).toMatchObject({ network: true, withheld: ['DEPLOY_TOKEN', 'UV_PUBLISH_TOKEN'] });
    expect(policy.contents.files[`${PRIVATE}/home/.npmrc`]).toContain('_authToken');
    expect(at('~/.ssh')).toBe('none');
  });

  it('leaves none of them to a check', () => {
    const { policy } = confined(given);
    expect(policy.withheld).toEqual(Object.keys(given.env));
    expect(policy.contents.files[`${PRIVATE}/home/.npmrc`]).toBeNull();
  });
});

describe('grants', () => {
  const files = {
    [`${HOME}/data/a.csv`]: '',
    '/var/cache/build/a': '',
    '/run/docker.sock': SOCKET,
    '/var/run': linkTo('../run'),
    '/tmp/ssh/agent': SOCKET,
  };

  it('open paths, sockets and variables', () => {
    const { at, policy } = confined({
      files,
      env: { SSH_AUTH_SOCK: '/tmp/ssh/agent', AWS_SESSION_TOKEN: 'a', OTHER_TOKEN: 'b' },
      grants: {
        read: ['~/data'],
        write: ['/var/cache/build', '/var/run/docker.sock'],
        env: ['SSH_AUTH_SOCK', 'AWS_*'],
      },
    });
    expect(['~/data', '/var/cache/build', '/run/docker.sock', '/tmp/ssh/agent'].map(at)).toEqual([
      'read',
      'write',
      'write',
      'read',
    ]);
    expect(policy.withheld).toEqual(['OTHER_TOKEN']);
    expect(policy.contents.links).toContainEqual({ path: `${PRIVATE}/home/data`, target: `${HOME}/data` });
  });

  it("of the whole home folder give away neither the checkout nor Assay's own files", () => {
    const { at } = confined({ grants: { write: ['~'] } });
    expect(['~/.ssh', CHECKOUT, `${CHECKOUT}/.git`, '~/.assay', ROOM].map(at).map((each) => each === 'write')).toEqual([
      true,
      false,
      false,
      false,
      true,
    ]);
  });
});

describe('a view', () => {
  it('follows links, and keeps those that lie in hidden folders', () => {
    const machine = machineWith({
      files: inHome({ current: linkTo('versions/../versions/2'), 'versions/2/a': '', loop: linkTo('loop') }),
    });
    const view = new View(machine);
    view.hide(HOME);
    view.show(`${HOME}/current/a`);
    expect(view.rules.map(({ path }) => path)).toEqual([HOME, `${HOME}/versions/2/a`]);
    expect(view.links).toEqual([{ path: `${HOME}/current`, target: 'versions/../versions/2' }]);
    expect(trailOf(machine, `${HOME}/loop`).end).toBe(`${HOME}/loop`);
  });
});

describe('both sandboxes obey a policy', () => {
  const path = fc
    .array(fc.constantFrom('a', 'b', 'tmp', 'a b"'), { minLength: 1, maxLength: 3 })
    .map((names) => `/${names.join('/')}`);
  const rule = fc.record({ path, access: fc.constantFrom('none', 'read', 'write'), isFolder: fc.constant(true) });
  const policies = fc.uniqueArray(rule, { selector: (each) => each.path }).map((rules) => ({
    ...confined().policy,
    links: [],
    rules: rules.toSorted((a, b) => a.path.length - b.path.length),
  }));

  /** Each mount covers those before it. The private temporary folder shows nothing of the host. */
  function underBubblewrap(words, asked) {
    let access = 'none';
    words.forEach((word, at) => {
      if (word === '--tmpfs' && isWithin(asked, words[at + 1])) access = 'none';
      if (!/^--(ro-)?bind$/.test(word) || !(words[at + 2] === '/' || isWithin(asked, words[at + 2]))) return;
      access = words[at + 1] !== words[at + 2] ? 'none' : word === '--bind' ? 'write' : 'read';
    });
    return access;
  }

  /** The last rule that matches holds. */
  function underSeatbelt([, profile, ...rest], asked) {
    const paths = Object.fromEntries(rest.filter((word) => word !== '-D').map((word) => word.split('=')));
    const last = (operation) =>
      [...profile.matchAll(/^\((allow|deny) (file-\S+).* \(subpath \(param "(\w+)"\)\)\)$/gm)].findLast(
        ([, , name, parameter]) => name === operation && isWithin(asked, paths[parameter]),
      )?.[1];
    return last('file-write*') === 'allow' ? 'write' : last('file-read-data') === 'deny' ? 'none' : 'read';
  }

  it('for every path', () => {
    const property = fc.property(policies, path, (policy, asked) => {
      const wanted = accessAt(policy.rules, asked);
      expect(underBubblewrap(bubblewrapArguments(policy, { isRoot: false, extras: {} }), asked)).toBe(wanted);
      expect(underSeatbelt(seatbeltArguments(policy, { listening: [], keychain: false }), asked)).toBe(wanted);
    });
    fc.assert(property, { seed: 16, numRuns: 300 });
  });

  it('for the network', () => {
    const [closed, open] = [{ ports: [5432] }, { network: true }].map((grants) => confined({ grants }).policy);
    const options = { isRoot: false, extras: {}, listening: [5432, 6379], keychain: false };
    expect([closed, open].map((policy) => bubblewrapArguments(policy, options).includes('--unshare-net'))).toEqual([
      true,
      false,
    ]);
    const denied = (policy) =>
      seatbeltArguments(policy, options)[1].match(/(?<=^\(deny network-outbound \(remote ip).*(?=\)\))/gm);
    expect([closed, open].map(denied)).toEqual([['', ' "localhost:6379"'], null]);
  });
});

it('the account has the private home, under its own name', () => {
  const text = passwdWith('root:x:0:0::/root:/bin/bash\nother:x:1000:1000::/home/other:/bin/sh\n', {
    name: 'root',
    uid: 1000,
    gid: 0,
    home: '/p',
    shell: '/bin/bash',
  });
  expect(text).toBe('root:x:1000:0:root:/p:/bin/bash\nroot:x:0:0::/root:/bin/bash\n');
});
