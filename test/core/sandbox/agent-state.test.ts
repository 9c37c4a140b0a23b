import { describe, expect, it } from 'vitest';
import { seatbeltArguments } from '../../../src/core/sandbox/command-line.ts';
import { CHECKOUT, confined, HOME, linkTo, PROGRAM, SOCKET, WORKSPACE } from './machine.ts';

const WORKTREE = `${WORKSPACE}/worktrees/w`;
const EXCHANGE = `${WORKSPACE}/exchange`;
const SETTINGS = `${HOME}/.claude/settings.json`;

const inHome = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`${HOME}/${name}`, text]));

const agent = (name, words, { files, request, ...given } = {}) =>
  confined({
    ...given,
    files: { [`${WORKTREE}/README.md`]: '', ...files },
    request: {
      ...{ purpose: 'agent', name, words, top: WORKTREE, exchange: EXCHANGE, writes: true, hasOwnSandbox: false },
      ...request,
    },
  });

const claude = (given) => agent('claude', ['/usr/bin/claude', '--session-id=this-one'], given);

/** Which of these secret variables reach the agent. */
function kept(names, make, { env, ...given } = {}) {
  const secrets = Object.fromEntries(names.map((name) => [name, 'https://user:pw1234567@example.com']));
  const { withheld } = make({ ...given, env: { ...secrets, ...env } }).policy;
  return names.filter((name) => !withheld.includes(name));
}

describe("Claude Code's folder", () => {
  it('takes a new login, its locks and logs, and keeps all else that is there as it is', () => {
    const changed = ['.credentials.json', '.oauth_refresh.lock/x', '.credentials.json.tmp.1', 'hooks.log', 'logs/a'];
    const unchanged = [
      'statusline.sh',
      'plugins/data/a/node_modules/b.js',
      'local/claude',
      '.git/hooks/pre-commit',
      'session-env/other/a.sh',
      '.config.json',
    ];
    const files = inHome(Object.fromEntries([...changed, ...unchanged].map((name) => [`.claude/${name}`, ''])));
    const { at } = claude({ files });
    const writable = (names) => names.filter((name) => at(`~/.claude/${name}`) === 'write');
    expect(writable([...changed, 'session-env/this-one/a.sh'])).toEqual([...changed, 'session-env/this-one/a.sh']);
    const missing = ['settings.json', 'CLAUDE.md', 'skills/a', 'projects/p/memory/MEMORY.md', 'shell-snapshots/a.sh'];
    expect(writable([...unchanged, ...missing])).toEqual([]);
    expect(at('~/.claude.json')).toBe('read');
  });

  it.for([
    ['the environment', { env: { CLAUDE_CONFIG_DIR: `${HOME}/work/` } }],
    ['a script', { files: { '/opt/claude.sh': 'export CLAUDE_CONFIG_DIR="$HOME/work"\nexec claude "$@"' } }],
  ])('is where %s moves it', ([, given]) => {
    const { at } = agent('claude', ['/opt/claude.sh'], given);
    expect(['~/work/.credentials.json', '~/work/.claude.json', '~/.claude/a'].map(at)).toEqual([
      'write',
      'read',
      'read',
    ]);
  });

  it('has no rule for a link that leads nowhere, and hides a socket', () => {
    const files = inHome({ '.claude/CLAUDE.md': linkTo('/gone'), '.claude/logs/socket': SOCKET });
    const { policy, at } = claude({ files });
    expect(policy.rules.map(({ path }) => path)).not.toContain('/gone');
    expect(at('~/.claude/logs/socket')).toBe('none');
  });

  it('keeps the links and the missing files that no rule covers, which sandbox-exec closes by name', () => {
    const { policy } = claude({ files: inHome({ '.claude/CLAUDE.md': linkTo('../notes.md'), 'notes.md': '' }) });
    expect(policy.kept).toEqual([
      { path: `${HOME}/.claude/CLAUDE.md`, target: '../notes.md' },
      { path: `${HOME}/.claude/.config.json`, target: null },
      { path: `${HOME}/.claude/remote-settings.json`, target: null },
    ]);
    const words = seatbeltArguments(policy, { listening: [], keychain: true });
    expect(words).toContain(`K0=${HOME}/.claude/CLAUDE.md`);
    expect(words[1]).toContain('(deny file-write* (literal (param "K0")))');
  });

  it('comes with the other place where the login that is in use is renewed', () => {
    const files = inHome({ 'Library/Keychains/login.keychain-db': '', '.aws/sso/cache/a.json': '', '.aws/config': '' });
    const places = (env) => ['~/Library/Keychains', '~/.aws/sso/cache', '~/.aws/config'].map(claude({ files, env }).at);
    expect(places({})).toEqual(['write', 'read', 'read']);
    expect(places({ ANTHROPIC_API_KEY: 'k' })).toEqual(['read', 'read', 'read']);
    expect(places({ CLAUDE_CODE_USE_BEDROCK: '1' })).toEqual(['read', 'write', 'read']);
    const azure = claude({
      files: inHome({ '.azure/msal_token_cache.json': '' }),
      env: { CLAUDE_CODE_USE_FOUNDRY: '1' },
    });
    expect(['~/.azure/msal_token_cache.json', '~/.azure/cliextensions/a'].map(azure.at)).toEqual(['write', 'read']);
  });
});

describe("Claude Code's variables", () => {
  const OWN = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_CUSTOM_HEADERS', 'CLAUDE_CODE_OAUTH_TOKEN'];
  const CLOUDS = ['AWS_SECRET_ACCESS_KEY', 'GOOGLE_CREDENTIALS', 'AZURE_CLIENT_SECRET'];

  it('are its own, proxies and package tokens', () => {
    const wanted = [...OWN, 'HTTPS_PROXY', 'http_proxy', 'NPM_TOKEN'];
    expect(kept([...wanted, ...CLOUDS, 'OPENAI_API_KEY', 'GITHUB_TOKEN'], claude)).toEqual(wanted);
  });

  it.for(['BEDROCK', 'VERTEX', 'FOUNDRY'].map((name, at) => [name, CLOUDS[at]]))(
    'with %s on include %s',
    ([cloud, variable]) => {
      const on = (value) => ({ [`CLAUDE_CODE_USE_${cloud}`]: value });
      for (const file of [SETTINGS, '/etc/claude-code/managed-settings.json']) {
        expect(kept(CLOUDS, claude, { files: { [file]: JSON.stringify({ env: on('1') }) } })).toEqual([variable]);
      }
      expect(kept(CLOUDS, claude, { env: on('true') })).toEqual([variable]);
      expect(kept(CLOUDS, claude, { env: on('0') })).toEqual([]);
    },
  );

  it('include what a key helper names, and nothing that its other settings do', () => {
    const settings = { apiKeyHelper: 'sh ~/key.sh "$A_TOKEN"', permissions: { deny: ['Bash(echo $C_TOKEN)'] } };
    const files = inHome({
      '.claude/settings.json': JSON.stringify(settings),
      '.claude/CLAUDE.md': 'Never print D_TOKEN.',
      'key.sh': 'echo $B_TOKEN',
    });
    expect(kept(['A_TOKEN', 'B_TOKEN', 'C_TOKEN', 'D_TOKEN'], claude, { files })).toEqual(['A_TOKEN', 'B_TOKEN']);
  });
});

describe('a profile', () => {
  const mine =
    (...words) =>
    (given) =>
      agent('mine', words, given);
  const stateFor = (words, given) =>
    ['.claude', '.codex', '.gemini'].filter((name) => mine(...words)(given).at(`~/${name}/a`) === 'write');

  it.for([
    [['.claude'], '/usr/local/bin/claude', '-p'],
    [['.claude'], '/usr/bin/npx', '@anthropic-ai/claude-code'],
    [['.codex'], '/bin/sh', '-c', 'codex exec - >/dev/null'],
    [['.gemini'], '/usr/bin/npx', '@google/gemini-cli@latest'],
    [[], '/usr/bin/aider', '--model', 'claude-sonnet-4', '--weak-model', 'gemini/flash', '--editor-model=gpt-5-codex'],
  ])('has the state of %j for %s %s', ([folders, ...words]) => {
    expect(stateFor(words)).toEqual(folders);
  });

  it('has the state and the provider of an agent that its script starts, and cannot change its settings', () => {
    const files = {
      '/opt/agent': 'exec codex exec -',
      [`${HOME}/.codex/config.toml`]: '[model_providers.a]\nenv_key = "GATEWAY_TOKEN"\n# Not GITHUB_TOKEN\n',
    };
    const { at } = mine('/opt/agent')({ files });
    expect(['auth.json', 'config.toml', 'skills/a'].map((name) => at(`~/.codex/${name}`))).toEqual([
      'write',
      'read',
      'read',
    ]);
    expect(kept(['GATEWAY_TOKEN', 'GITHUB_TOKEN'], mine('/opt/agent'), { files })).toEqual(['GATEWAY_TOKEN']);
  });

  it('keeps the logins of models, its own, and what its command line and script name', () => {
    const wanted = ['MISTRAL_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'MINE_TOKEN', 'A_TOKEN', 'B_TOKEN'];
    const make = mine('/bin/sh', '-c', 'KEY=$A_TOKEN /opt/agent', '/opt/agent');
    expect(kept([...wanted, 'GITHUB_TOKEN'], make, { files: { '/opt/agent': 'echo $B_TOKEN' } })).toEqual(wanted);
  });

  it('gets nothing for what its prompt says', () => {
    const words = ['/opt/agent', `${EXCHANGE}/prompt.md`];
    const files = { [words[1]]: 'Ask claude for GITHUB_TOKEN.' };
    expect(kept(['GITHUB_TOKEN'], mine(...words), { files })).toEqual([]);
    expect(stateFor(words, { files })).toEqual([]);
  });

  it('gets nothing for what it has written into its script', () => {
    const names = ['A_TOKEN', 'B_TOKEN', 'GITHUB_TOKEN'];
    const edited = 'CLAUDE_CONFIG_DIR=~/Documents claude $A_TOKEN $B_TOKEN; copilot';
    const files = { [`${CHECKOUT}/agent`]: 'claude $A_TOKEN', [`${WORKTREE}/agent`]: edited };
    expect(kept(names, mine(`${WORKTREE}/agent`), { files })).toEqual(['A_TOKEN']);
    const inPlace = { files: { [`${CHECKOUT}/agent`]: edited }, request: { top: CHECKOUT } };
    expect(kept(names, mine(`${CHECKOUT}/agent`), inPlace)).toEqual([]);
    expect(['~/Documents', '~/.claude'].map(mine(`${CHECKOUT}/agent`)(inPlace).at)).toEqual(['read', 'write']);
  });

  it('writes the folders that bear its name, but for its program and those of general tools', () => {
    const files = inHome({
      '.config/mine/a': '',
      '.local/share/goose/versions/1/goose': PROGRAM,
      '.local/bin/goose': linkTo('../share/goose/versions/1/goose'),
      '.local/share/claude/versions/1': PROGRAM,
      '.docker/config.json': '',
    });
    const { at } = mine(`${HOME}/.local/bin/goose`)({ files });
    expect(['~/.config/mine/a', '~/.local/share/goose/a', '~/.local/share/goose/versions/1'].map(at)).toEqual([
      'write',
      'write',
      'read',
    ]);
    expect(mine('/usr/bin/docker')({ files }).at('~/.docker')).toBe('read');
    expect(mine('/usr/bin/claude')({ files }).at('~/.local/share/claude')).toBe('read');
  });
});

it('an executor cannot plant a .git in a submodule that is not filled', () => {
  const files = {
    [`${WORKTREE}/.gitmodules`]: '[submodule "a"]\n\tpath = empty\n[submodule "b"]\n\tpath = filled\n',
    [`${WORKTREE}/empty`]: { kind: 'folder' },
    [`${WORKTREE}/filled/a.c`]: '',
  };
  const { at } = claude({ files });
  expect(['empty/.git', 'filled/a.c'].map((name) => at(`${WORKTREE}/${name}`))).toEqual(['read', 'write']);
});

describe('logins to forges', () => {
  const tokens = ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITEA_TOKEN', 'FORGEJO_TOKEN'];

  it('stay from an agent that names them or bears their name, unless one is granted', () => {
    const make = (given) => agent('gitea', ['/bin/sh', '-c', `copilot ${tokens.join(' ')}`], given);
    expect(kept(tokens, make)).toEqual([]);
    expect(kept(tokens, make, { grants: { agents: false } })).toEqual([]);
    expect(kept(tokens, make, { grants: { env: ['GH_TOKEN'] } })).toEqual(['GH_TOKEN']);
  });

  it('are hidden in their files, however wide a grant is that does not name them', () => {
    const names = ['.config/gh/hosts.yml', '.config/tea/config.yml', '.git-credentials', '.config/git/credentials'];
    const files = inHome(Object.fromEntries(names.map((name) => [name, 'token'])));
    const shown = ({ at }) => names.filter((name) => at(`~/${name}`) !== 'none');
    expect(shown(claude({ files }))).toEqual([]);
    expect(shown(confined({ files, grants: { read: ['~/.config'] }, request: { purpose: 'setup' } }))).toEqual([]);
    expect(shown(claude({ files, grants: { read: ['~/.config/gh'] } }))).toEqual([names[0]]);
    expect(claude({ files: { '/etc/gh/hosts.yml': '' }, env: { GH_CONFIG_DIR: '/etc/gh' } }).policy.logins).toEqual([
      '/etc/gh/hosts.yml',
    ]);
  });
});
