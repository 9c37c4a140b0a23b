import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { removeTree } from '../filesystem/remove.ts';
import type { Answer, Cli } from './cli.ts';
import { onDisk, unlessAbsent } from './disk.ts';
import { quote } from './edit.ts';
import { linkAddOns } from './filter-keys.ts';
import { copyIndex } from './own-index.ts';
import { recordsOf } from './records.ts';

/** The settings that decide a file's bytes on disk. Remotes and hooks stay behind. */
const CONVERSIONS =
  '^(core\\.(autocrlf|eol|ignorecase|precomposeunicode|attributesfile)$|filter\\.|transcrypt\\.|lfs\\.storage$)';

/** What a repository that borrows another's objects needs to know of it. */
export interface Lender {
  readonly gitDir: string;
  /** Where its filters find their keys. `null` if it has no filter that could need one. */
  readonly keyDir: string | null;
  /** In the form of a git configuration file. */
  readonly config: string;
  /** In the form of `packed-refs`. Builds often take their version from `git describe`. */
  readonly tags: string;
  readonly attributes: string;
}

function configEntry([key, value]: readonly [string, string]): string {
  const [section, ...subsection] = key.split('.');
  const name = subsection.pop();
  return `[${section}${subsection.length > 0 ? ` ${quote(subsection.join('.'))}` : ''}]\n\t${name} = ${quote(value)}\n`;
}

const textOf = (path: string): string => unlessAbsent(() => fs.readFileSync(path, 'utf8')) ?? '';

export const describeLender = (git: Cli, gitDir: string, keyDir: string, isSha256: boolean): Answer<Lender> =>
  Effect.gen(function* () {
    const [conversions, tags] = yield* Effect.all(
      [
        git.run(['config', '-z', '--get-regexp', CONVERSIONS], { accept: [1] }),
        git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags/']),
      ],
      { concurrency: 'unbounded' },
    );
    const settings = new Map([['core.repositoryformatversion', isSha256 ? '1' : '0']]);
    if (isSha256) settings.set('extensions.objectformat', 'sha256');
    for (const record of recordsOf(conversions.stdout)) {
      const [key = '', ...value] = record.split('\n');
      settings.set(key, value.length > 0 ? value.join('\n') : 'true');
    }
    settings.set('lfs.storage', resolve(gitDir, settings.get('lfs.storage') ?? 'lfs'));
    const attributes = yield* onDisk('read', gitDir, () => textOf(join(gitDir, 'info/attributes')));
    const hasFilter = [...settings.keys()].some((key) => /^filter\.(?!lfs\.)/.test(key));
    return {
      gitDir,
      keyDir: hasFilter ? keyDir : null,
      config: [...settings].map(configEntry).join(''),
      tags: tags.stdout.toString(),
      attributes,
    };
  });

/** Writes `<folder>/.git` anew, which is quicker than finding out what was done to the last one. */
export const writeBorrowedRepository = (folder: string, lender: Lender, index: string, head: string): Answer<void> =>
  onDisk('write', folder, () => {
    const gitDir = join(folder, '.git');
    removeTree(gitDir);
    fs.mkdirSync(join(gitDir, 'refs'), { recursive: true });
    copyIndex(index, join(gitDir, 'index'));
    if (lender.keyDir) linkAddOns(lender.keyDir, gitDir);
    const files = {
      config: lender.config,
      'objects/info/alternates': `${quote(join(lender.gitDir, 'objects'))}\n`,
      'packed-refs': lender.tags,
      'info/attributes': lender.attributes,
      'info/exclude': textOf(join(lender.gitDir, 'info/exclude')),
      shallow: textOf(join(lender.gitDir, 'shallow')),
      // Last, because it is what makes the folder a repository.
      HEAD: `${head}\n`,
    };
    for (const [name, content] of Object.entries(files).filter(([, content]) => content !== '')) {
      fs.mkdirSync(dirname(join(gitDir, name)), { recursive: true });
      fs.writeFileSync(join(gitDir, name), content);
    }
  });
