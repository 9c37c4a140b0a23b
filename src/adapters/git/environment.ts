import { type Environment, GIT_LOCATORS } from '../process/environment.ts';

/** Variables that would change how git reads paths and writes diffs. */
const DIALECTS = /^GIT_(.*_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|LFS_SKIP_SMUDGE)$/;

export const gitEnvironment = (env: Environment): Environment => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !GIT_LOCATORS.includes(name) && !DIALECTS.test(name))),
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
  // Hooks can also be defined in the configuration. These are the events that Assay's commands cause.
  'hook.post-checkout.enabled': 'false',
  'hook.post-index-change.enabled': 'false',
  'hook.reference-transaction.enabled': 'false',
  'core.fsmonitor': 'false',
  'core.safecrlf': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
  // LFS files come from the local store. One that is not there stays a pointer.
  'lfs.url': 'file:///dev/null',
  'lfs.skipDownloadErrors': 'true',
};
