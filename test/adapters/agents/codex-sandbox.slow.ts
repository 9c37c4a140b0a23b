import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { canConfine } from '../../sandbox-support.ts';
import { openCodex, shell, write } from './codex-bench.ts';

const has = (program) =>
  spawnSync('sh', ['-c', `command -v ${program}`], { env: { PATH: '/usr/bin:/bin' } }).status === 0;

const SERVE_AND = `const server = require('http').createServer((_, reply) => reply.end('served')).listen(0, '127.0.0.1', () => {
  const [program, ...args] = process.argv.slice(2);
  const client = require('child_process').spawn(program, [...args, 'http://localhost:' + server.address().port], { stdio: 'inherit' });
  client.on('exit', process.exit);
});`;

const GO_CLIENT = `package main
import ("io"; "net/http"; "os")
func main() { reply, _ := http.Get(os.Args[1]); io.Copy(os.Stdout, reply.Body) }`;

describe.skipIf(!canConfine)("Codex's commands", () => {
  it.for(
    [
      ['curl', '-sS'],
      ['python3', '-c "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())"'],
      ['go', 'run client.go'],
    ].filter(([program]) => has(program)),
  )('call a server of their own with %s', async ([program, args], context) => {
    const { run, checkout, tmp } = await openCodex(context);
    fs.writeFileSync(`${checkout}/serve.js`, SERVE_AND);
    fs.writeFileSync(`${checkout}/client.go`, GO_CLIENT);
    const { outputs } = await run([shell(`node serve.js ${program} ${args}`)], { policy: { env: { GOCACHE: tmp } } });
    expect(outputs).toEqual(['served']);
  });

  it('finish `npm test` although npm looks for an update meanwhile', async (context) => {
    const { run, serve, folder, checkout } = await openCodex(context);
    const [registry, cache] = [await serve(), folder('cache')];
    fs.writeFileSync(`${checkout}/package.json`, '{ "scripts": { "test": "sleep 2; echo passed" } }');
    // An empty list sends even a request for loopback to Codex's proxy, if npm knows of that.
    const { outputs } = await run([shell('unset npm_config_noproxy NPM_CONFIG_NOPROXY no_proxy NO_PROXY; npm test')], {
      env: { npm_config_registry: registry.url },
      policy: { env: { npm_config_cache: cache }, rules: [write(cache)] },
    });
    expect(outputs[0]).toMatch(/^passed$/m);
  });

  it.for(['executor', 'reviewer'])('of the %s cannot read a login to a forge', async (role, context) => {
    const { run, folder } = await openCodex(context);
    const logins = [folder('user/gh'), `${folder('user')}/git-credentials`];
    const files = [`${logins[0]}/hosts.yml`, logins[1], `${folder('user')}/other`];
    for (const [at, file] of files.entries()) fs.writeFileSync(file, `${at}\n`);
    const { outputs } = await run([shell(`cat ${files.join(' ')} 2>/dev/null`)], {
      policy: { logins },
      request: { role },
    });
    expect(outputs).toEqual(['2']);
  });

  it('do not fail those of other turns that share /tmp and a cache', async (context) => {
    const benches = await Promise.all([1, 2, 3, 4].map(() => openCodex(context)));
    const steps = Array.from({ length: 20 }, (_, index) => shell(`sleep 0.0${index % 9}; echo ran`));
    const policy = { rules: [write(benches[0].folder('cache'))] };
    const turns = await Promise.all(benches.map(({ run }) => run(steps, { policy })));
    expect(turns.flatMap(({ outputs }) => outputs)).toEqual(Array(80).fill('ran'));
  });
});
