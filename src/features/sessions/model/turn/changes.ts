import { isKnown, within } from '../../../../core/shell/paths.ts';
import type { Write } from '../../../../core/shell/write.ts';
import type { Act } from '../hook/observation.ts';

const PROSE =
  /\.(?:md|markdown|rst|adoc|txt)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CODEOWNERS|TODO|\.gitignore|\.gitkeep)$/i;

/** Text that a build or a test reads. */
const READ_BY_CODE =
  /(?:^|\/)(?:CMakeLists|[\w-]*(?:requirements|constraints)[\w.-]*)\.txt$|(?:^|\/)(?:fixtures|testdata|golden|__snapshots__|requirements)\//;

const LEFTOVER =
  /\.(?:log|out|tmp|bak|orig|rej|pid|pyc|patch|diff|tsbuildinfo)$|(?:^|\/)(?:\.git|node_modules|__pycache__|\.?venv|\.\w*cache|\.next|\.tox|\.coverage|\.DS_Store)(?:\/|$)/;

/** These names are also given to source folders, so an edit there counts, and so does anything under `src`. */
const BUILD_OUTPUT = /^(?!(?:.*\/)?(?:src|lib)\/)(?:.*\/)?(?:dist|build|out|target|coverage|tmp|logs)(?:\/|$)/;

/** What a write means for the workflow: nothing, if it is outside `root` or is a log or a build's output. */
export function changeOf({ path, named, kind, mechanical }: Write, root: string | null): Act<string>[] {
  const inside = path === null || root === null ? path : within(root, path);
  if (path !== null && inside === null) return [];
  const name = inside ?? named;
  if (LEFTOVER.test(name) || (kind !== 'edit' && BUILD_OUTPUT.test(name))) return [];
  // `> "$log"` and `rm "$(mktemp)"` are scratch files, far more often than not.
  if (!isKnown(name) && kind !== 'edit' && !/\.\w+$/.test(name)) return [];
  return [
    {
      kind: 'changed',
      path: inside === '' ? '.' : inside,
      // A file that is written whole may be new.
      needs_inspection: !mechanical && (kind === 'edit' || kind === 'remove'),
      needs_check: !PROSE.test(name) || READ_BY_CODE.test(name),
    },
  ];
}
