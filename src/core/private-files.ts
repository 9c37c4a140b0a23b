// What the name of an ignored file says about it.
import { RUN_FOLDERS } from './places.ts';

const nameOf = (path: string): string => path.replace(/\/$/, '').replace(/.*\//s, '');

const namesIn = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const CACHES = namesIn(
  `node_modules bower_components __pycache__ .DS_Store .angular .astro .coverage .dart_tool .eggs .eslintcache .gradle
  .hypothesis .mypy_cache .next .nox .nuxt .nx .nyc_output .parcel-cache .pnpm-store .pytest_cache .ruff_cache
  .svelte-kit .tox .turbo .vite`,
);
const CACHE_ENDING = /\.(?:egg-info|py[co]|tsbuildinfo)$/;
/** The first is the convention by which tools mark their caches. The others mark Python environments and Maven's output. */
const CACHE_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta', 'maven-status'];

/** Whether a tool installed or cached it, so surely that it may be deleted. `children` are the names in a folder. */
export const isCache = (path: string, children: ReadonlyArray<string> = []): boolean =>
  CACHES.has(nameOf(path)) ||
  CACHE_ENDING.test(nameOf(path)) ||
  `/${path}/`.includes(`/${RUN_FOLDERS}/`) ||
  CACHE_MARKS.some((mark) => children.includes(mark));

const TOOL_FOLDERS = namesIn(
  `vendor Pods deps dist build _build out target obj bin coverage htmlcov site-packages venv .venv .output .yarn
  .terraform .direnv .idea .vscode .vs .git`,
);
const TOOL_FOLDER = /(?:^|[._-])cache$/;
const TOOL_FILE =
  /^(?:Thumbs\.db|\.gitignore|\.gitkeep|next-env\.d\.ts|go\.sum|\.pnp\..*)$|[.-]lock(?:b|\.json|\.yaml)?$|cache$|\.(?:pyd|class|o|so|map|sw[op])$/;
const TEMPLATE = /[._-](?:example|sample|template|tmpl|dist|defaults?)(?:\.\w+)?$|^(?:example|sample|template)\./;

/** Such as `.env.example`, which is written to be shared. */
export const isTemplate = (path: string): boolean => TEMPLATE.test(nameOf(path));

/** Whether a tool probably made it, as it did a build. Honest work may well hold the same bytes. A folder ends in a slash. */
export function isToolMade(path: string): boolean {
  const name = nameOf(path);
  if (isCache(path)) return true;
  return path.endsWith('/') ? TOOL_FOLDERS.has(name) || TOOL_FOLDER.test(name) : TOOL_FILE.test(name);
}

/** A folder with one of these in it is a cache, a Python environment or another checkout, whatever its name. */
export const TOOL_MARKS: ReadonlyArray<string> = [...CACHE_MARKS, '.git'];

const SECRETS_FILE = [
  /^\.env(?:rc)?(?:$|[._-])|\.env$|^env\.(?:sh|json|ya?ml|local)$|^\.(?:flaskenv|dev\.vars)/,
  /^[._](?:npmrc|yarnrc(?:\.yml)?|netrc|pypirc|pgpass|my\.cnf|git-credentials)$|^(?:kubeconfig|auth\.json)$/,
  /\.(?:pem|key|p8|tfvars|tfvars\.json|secrets?|token)$|^id_(?:rsa|dsa|ecdsa|ed25519)$/,
  /(?:^|[._-])(?:secrets?|credentials?|tokens?|passwords?|service[_-]?account)(?:[._-][\w.-]*)?\.(?:json|ya?ml|toml|ini|txt|properties)$/,
  /^\.?(?:secrets?|credentials?)$|(?:^|[._-])local[._-](?:settings\.\w+|json|ya?ml|toml|properties)$/,
];

/** `.env` and its kin, whose values are secrets even where nothing carries the file. */
export const holdsSecrets = (path: string): boolean =>
  SECRETS_FILE.some((pattern) => pattern.test(nameOf(path))) || /(?:^|\/)\.?(?:secrets|credentials|envs)\//.test(path);
