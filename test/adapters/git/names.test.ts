import * as Effect from 'effect/Effect';
import * as fc from 'effect/FastCheck';
import { describe, expect, it } from 'vitest';
import { decodeName, encodeName } from '../../../src/adapters/filesystem/names.ts';
import { plain } from '../../../src/core/text.ts';
import { pathsOf } from '../../../src/core/tree.ts';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;

describe('a name', () => {
  it('comes back as the same bytes, whatever they are', () => {
    const byte = fc.constantFrom(
      0x2f,
      0x61,
      0x80,
      0x82,
      0x90,
      0xa0,
      0xbb,
      0xbf,
      0xc0,
      0xc3,
      0xe0,
      0xed,
      0xef,
      0xf0,
      0xf4,
    );
    const roundTrip = (list) => {
      const stored = JSON.stringify(decodeName(Buffer.from(list)));
      expect([...encodeName(JSON.parse(Buffer.from(stored).toString()))]).toEqual(list);
    };
    fc.assert(fc.property(fc.array(byte, { maxLength: 8 }), roundTrip), { seed: 1, numRuns: 2000 });
  });

  it('keeps the characters beside an invalid byte, and is shown with that byte spelled out', () => {
    const name = decodeName(Buffer.concat([Buffer.from('é\u{10080}'), Buffer.of(0xe9), Buffer.from('\ufffd')]));
    expect(name).toBe('é\u{10080}\udce9\ufffd');
    expect(plain(name)).toBe('é\u{10080}\\xe9\ufffd');
  });
});

// The file systems of macOS refuse such names.
describe.skipIf(process.platform === 'darwin')('a name that is not UTF-8', () => {
  const [FILE, TWIN, NEW] = ['d\udcff/caf\udce9', 'd\udcff/caf\udce8', 'n\udcfe/caf\udce9'];
  const NAMES = `d=$(printf 'd\\377') file=$(printf 'd\\377/caf\\351') twin=$(printf 'd\\377/caf\\350')`;
  function start() {
    const box = sandbox();
    const repo = box.repository('repo', `${NAMES}; mkdir $d; echo 1 >$file; echo 2 >$twin`);
    return {
      ...box.open(repo),
      base: box.sh(repo, 'git rev-parse HEAD'),
      sh: (script, at = repo) => box.sh(at, script),
    };
  }

  it('is listed, read, compared, edited and merged in trees', async () => {
    const { git, base, commitOn, inTree, sh } = start();
    expect(await run(inTree(base))).toEqual({ [FILE]: '1\n', [TWIN]: '2\n' });
    expect(pathsOf(await run(git.children(base, ['d\udcff'])))).toEqual([TWIN, FILE]);
    expect(await run(git.read(base, [NEW, FILE]))).toEqual([null, '1\n']);

    const ours = await run(commitOn(base, { [FILE]: '3\n', [TWIN]: null, [NEW]: '4\n' }));
    expect(sh(`git ls-tree -r --name-only ${ours}`)).toBe('"d\\377/caf\\351"\n"n\\376/caf\\351"');
    expect(pathsOf(await run(git.changes(base, ours)))).toEqual([TWIN, FILE, NEW]);
    expect(await run(git.history(ours, NEW))).toEqual([ours]);
    expect((await run(git.diff(base, ours, [NEW]))).match(/^\+.*/gm)).toEqual(['+++ "b/n\\376/caf\\351"', '+4']);
    expect((await run(git.merge(ours, await run(commitOn(base, { [FILE]: '5\n' }))))).conflicts).toEqual([FILE]);
  });

  it('is restored in a checkout, and found in a room', async () => {
    const { git, base, checkout, workspace, commitOn, onDisk, write, sh } = start();
    const next = await run(commitOn(base, { [FILE]: null, [TWIN]: null, [NEW]: '4\n' }));
    await run(git.restore(checkout, next, [FILE, TWIN, NEW]));
    expect(await run(git.snapshot(checkout, []))).toBe(await run(git.treeOf(next)));
    expect(sh('ls -b')).toBe('n\\376');

    await run(git.materialize(`${workspace}/room`, base, base));
    await run(write({ 'x\udc80/y\udc81': '' }, `${workspace}/room/tree`));
    sh(`git init -q "$(printf 'x\\200')"`, `${workspace}/room/tree`);
    expect(await run(git.materialize(`${workspace}/room`, next, base))).toEqual(['x\udc80/.git', 'x\udc80/y\udc81']);
    expect(await run(onDisk(`${workspace}/room/tree`))).toEqual({ [NEW]: '4\n', 'x\udc80/y\udc81': '' });
  });

  it('is inspected, followed, written and removed on disk', async () => {
    const { files, checkout, sh } = start();
    sh(`${NAMES}; ln -s $file link`);
    expect(await run(files.children(`${checkout}/d\udcff`))).toEqual(['caf\udce8', 'caf\udce9']);
    expect(await run(files.inspect([`${checkout}/${FILE}`]))).toMatchObject([{ kind: 'file', sizeBytes: 2 }]);
    expect(await run(files.follow(`${checkout}/link`))).toBe(`${checkout}/${FILE}`);
    await run(files.write(`${checkout}/link`, '2\nmore\n', { preserve: true }));
    expect(await run(files.isStartOf(`${checkout}/${FILE}`, `${checkout}/${TWIN}`))).toBe(false);
    await run(files.remove([`${checkout}/${TWIN}`, `${checkout}/link`]));
    expect(sh('git status --short')).toBe(' D "d\\377/caf\\350"\n M "d\\377/caf\\351"');
  });
});
