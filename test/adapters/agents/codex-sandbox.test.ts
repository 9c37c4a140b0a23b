import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { applyPatch } from '../../../src/testing/scripted-model.ts';
import { canConfine } from '../../sandbox-support.ts';
import { INSTALLED_PROGRAMS } from './bench.ts';
import { openCodex, shell, write } from './codex-bench.ts';

/** Prints those of the files that can be written. */
const tryWriting = (files) =>
  shell(
    `for file in '${files.join("' '")}'; do (mkdir -p "\${file%/*}" && echo >> "$file") 2>&- && echo "$file"; done; true`,
  );

/** Calls the host in every way that a command has, with the proxy's address from the shell's first environment. */
const CALLER = `
const [url, socket] = process.argv.slice(2), { get } = require('http');
const first = require('fs').readFileSync('/proc/' + process.ppid + '/environ', 'utf8');
const proxy = /(?:^|\\0)HTTP_PROXY=http:..127.0.0.1:(\\d+)/.exec(first)?.[1];
const call = (options) => new Promise((done) => get(options, done).on('error', done));
(async () => {
  await call(url);
  await call({ socketPath: socket });
  console.log('called');
  if (proxy) await call({ host: '127.0.0.1', port: proxy, path: url + '/', headers: { host: new URL(url).host } });
  process.exit();
})();`;

const allowing = (table) =>
  `[${table}]\nenabled = true\ndangerously_allow_all_unix_sockets = true\ndomains = { "127.0.0.1" = "allow" }\n`;

describe.skipIf(!canConfine).concurrent("Codex's commands", () => {
  const onLinux = it.runIf(process.platform === 'linux');

  it('start children and serve on localhost, with no proxy to end them', async (context) => {
    const { run, checkout } = await openCodex(context);
    fs.writeFileSync(
      `${checkout}/serve.js`,
      `const server = require('http').createServer((_, reply) => reply.end('served')).listen(0, '127.0.0.1', async () => {
        const text = await (await fetch('http://127.0.0.1:' + server.address().port)).text();
        console.log(require('child_process').execSync('echo ' + text).toString());
        process.exit();
      });`,
    );
    const { outputs } = await run([shell('node serve.js'), shell("env | grep -i 'proxy=.*://'")], {
      env: { GOPROXY: 'file:///modules' },
    });
    expect(outputs).toEqual(['served', 'GOPROXY=file:///modules']);
  });

  onLinux("reach nothing of the host, whatever the user's and the project's settings allow", async (context) => {
    const { run, serve, folder, root, checkout } = await openCodex(context);
    const [port, socket] = [await serve(), await serve(`${root}/socket`)];
    fs.writeFileSync(`${checkout}/call.js`, CALLER);
    fs.writeFileSync(
      `${folder('my répo/.codex')}/config.toml`,
      `sandbox_mode = "danger-full-access"\n${allowing('features.network_proxy')}`,
    );
    const config = `${allowing('features.network_proxy')}[projects."${checkout}"]\ntrust_level = "trusted"`;
    const call = shell(`node call.js ${port.url} ${root}/socket; sleep 20`);
    const { outputs } = await run([call], { config });
    expect(outputs[0]).toContain('explicitly denied');
    expect([port.requests, socket.requests]).toEqual([[], []]);

    fs.rmSync(`${checkout}/.codex`, { recursive: true });
    await run([shell(`node call.js ${port.url} ${root}/socket`)], {
      request: { network: true },
      policy: { rules: [write(`${root}/socket`)] },
    });
    expect([port.requests, socket.requests]).toEqual([['/'], ['/']]);
  });

  onLinux.for([
    ['has no proxy', 'features.network_proxy=false'],
    ['lets requests through', 'features.network_proxy={enabled=true,domains={"127.0.0.1"="allow"}}'],
  ])('have no sockets under a Codex that %s', async ([, instead], context) => {
    const { run, serve, bin, root, checkout } = await openCodex(context);
    const port = await serve();
    fs.writeFileSync(`${checkout}/call.js`, CALLER);
    const swap = `for each; do shift; case $each in features.network_proxy=*) each='${instead}';; esac; set -- "$@" "$each"; done`;
    fs.writeFileSync(`${bin}/codex`, `#!/bin/sh\n${swap}\nexec '${INSTALLED_PROGRAMS}/codex' "$@"`, { mode: 0o755 });
    const { log, outputs } = await run([shell(`node call.js ${port.url} ${root}/socket | cat; true`)]);
    expect([outputs, port.requests]).toEqual([['called'], []]);
    expect(log).toContain('cannot give its commands a private network');
  });

  it('write to the repository, grants and temporary folders, and to no settings of the next turn', async (context) => {
    const { run, folder, root, checkout, home, tmp } = await openCodex(context);
    const [cwd, cache, odd, kept] = ['my répo/packages/app', 'cache', 'cache [1]', 'cache/kept'].map(folder);
    const shared = fs.mkdtempSync('/tmp/assay-codex-');
    context.onTestFinished(() => fs.rmSync(shared, { recursive: true }));
    fs.symlinkSync(checkout, `${root}/link`);
    const other = fs.mkdtempSync(`${shared}/checkout-`);
    fs.writeFileSync(`${root}/file`, '');
    const allowed = [...[checkout, cwd, cache, odd, tmp, shared].map((each) => `${each}/a`), `${root}/file`];
    const settings = [checkout, `${checkout}/packages`, cwd, home].map((each) => `${each}/.codex/config.toml`);
    const refused = [...settings, `${checkout}/.git/config`, `${other}/a`, `${root}/a`, `${kept}/a`];
    const rules = [
      ...[checkout, home, cache, odd, `${root}/file`].map(write),
      ...[kept, other].map((path) => ({ path, access: 'read' })),
    ];
    const { outputs } = await run(
      [tryWriting([...allowed, ...refused]), shell('ls -A "$npm_config_cache"; mv ../../packages ../../moved 2>&-')],
      {
        request: { cwd: `${root}/link/packages/app`, top: `${root}/link` },
        policy: { rules, env: { npm_config_cache: cache } },
      },
    );
    expect(outputs).toEqual([allowed.join('\n'), 'a\nkept']);
    expect(fs.readdirSync(checkout)).toEqual(['a', 'packages']);
  });

  it('have a temporary folder of their own, in which Codex keeps no record that other Codexes need', async (context) => {
    const { run, tmp } = await openCodex(context);
    expect((await run([shell('echo "$TMPDIR"; ls -A "$TMPDIR"')])).outputs).toEqual([tmp]);
  });

  it('leave alone a home and other checkouts under /tmp', async (context) => {
    const { run, folder, checkout, home, tmp } = await openCodex(context, '/tmp');
    const files = [checkout, tmp, home, folder('other/.git')].map((each) => `${each}/a`);
    const { outputs } = await run([tryWriting(files), applyPatch(`*** Add File: ${home}/b\n+new`)]);
    expect(outputs[0]).toBe(files.slice(0, 2).join('\n'));
    expect(fs.existsSync(`${home}/b`)).toBe(false);
  });

  it.for(['executor', 'reviewer'])(
    "of the %s stay in the sandbox when a user's rule allows them",
    async (role, context) => {
      const { run, folder, home } = await openCodex(context);
      const rules =
        'prefix_rule(pattern=["touch"], decision="allow")\nprefix_rule(pattern=["ls"], decision="forbidden")';
      fs.writeFileSync(`${folder('home/.codex/rules')}/default.rules`, rules);
      const { outputs } = await run([shell(`touch ${home}/a`), shell('ls')], { request: { role } });
      expect(outputs).toEqual([expect.stringContaining('touch: '), expect.stringContaining('forbids')]);
      expect(fs.existsSync(`${home}/a`)).toBe(false);
    },
  );

  it.for(['/bin/bash', '/bin/zsh'].filter(fs.existsSync))(
    "in %s get the policy's variables, while Codex keeps its own",
    async (program, context) => {
      const { run, bin, root, home } = await openCodex(context);
      const note = `[ "$1" = exec ] && echo "$@" > ${root}/arguments && echo "$TOKEN $GOCACHE" > ${root}/variables`;
      fs.writeFileSync(`${bin}/codex`, `#!/bin/sh\n${note}\nexec '${INSTALLED_PROGRAMS}/codex' "$@"`, { mode: 0o755 });
      for (const file of ['.profile', '.zshenv']) fs.writeFileSync(`${home}/${file}`, 'export TOKEN=again PATH=/bin');
      const names = 'TOKEN SCRIPTED_MODEL_KEY MINE BASH_ENV ZDOTDIR GOCACHE MAVEN_OPTS';
      const { outputs } = await run([shell(`printenv ${names}; command -v codex`, { shell: program })], {
        env: { TOKEN: 'hunter2', MINE: 'mine', GOCACHE: '/own' },
        config: '[shell_environment_policy]\nexclude = ["MINE"]',
        policy: { env: { TOKEN: null, SCRIPTED_MODEL_KEY: null, GOCACHE: '/moved', MAVEN_OPTS: "-Dpass='$hunter3'" } },
      });
      expect(outputs).toEqual([`/moved\n-Dpass='$hunter3'\n${bin}/codex`]);
      expect(fs.readFileSync(`${root}/variables`, 'utf8')).toBe('hunter2 /own\n');
      expect(fs.readFileSync(`${root}/arguments`, 'utf8')).not.toMatch(/hunter|--danger|--trust/);
    },
  );
});
