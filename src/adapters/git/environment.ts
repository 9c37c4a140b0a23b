import type { Environment } from '../process/environment.ts';

/** Variables that would aim git at another repository, or change how it reads paths and writes diffs. */
const DROPPED = new RegExp(
  '^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|' +
    'CONFIG|NAMESPACE|(INTERNAL_SUPER_)?PREFIX|QUARANTINE_PATH|(GRAFT|SHALLOW)_FILE|REPLACE_REF_BASE|' +
    '.*_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|LFS_SKIP_SMUDGE)$',
);

export const gitEnvironment = (env: Environment): Environment => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !DROPPED.test(name))),
  // Failures are told apart by their wording.
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
});

export type Settings = Readonly<Record<string, string>>;

/** These overrule the user's configuration in every call. */
export const SETTINGS: Settings = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.safecrlf': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
  // LFS files come from the local store. One that is not there stays a pointer.
  'lfs.url': 'file:///dev/null',
  'lfs.skipDownloadErrors': 'true',
};
