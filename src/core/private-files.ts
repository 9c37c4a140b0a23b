// What the name of an ignored file says about it.

const nameOf = (path: string): string => path.replace(/\/$/, '').replace(/.*\//s, '');

const TOOL_FOLDERS = new Set(
  `node_modules bower_components vendor Pods deps dist build _build out target obj bin coverage htmlcov site-packages
  __pycache__ venv .venv .tox .nox .eggs .next .nuxt .output .svelte-kit .astro .angular .turbo .nx .yarn .pnpm-store
  .gradle .terraform .direnv .dart_tool .hypothesis .nyc_output .idea .vscode .vs .git`.split(/\s+/),
);
const TOOL_FOLDER = /(?:^|[._-])cache$|\.egg-info$/;
const TOOL_FILE =
  /^(?:\.DS_Store|Thumbs\.db|\.coverage|\.gitignore|\.gitkeep|next-env\.d\.ts|go\.sum|\.pnp\..*)$|[.-]lock(?:b|\.json|\.yaml)?$|cache$|\.(?:py[cod]|class|o|so|map|tsbuildinfo|sw[op])$/;
const TEMPLATE = /[._-](?:example|sample|template|tmpl|dist|defaults?)(?:\.\w+)?$|^(?:example|sample|template)\./;

/** Such as `.env.example`, which is written to be shared. */
export const isTemplate = (path: string): boolean => TEMPLATE.test(nameOf(path));

/** Whether a tool made it, and would again. Honest work may well hold the same bytes. A folder ends in a slash. */
export function isToolMade(path: string): boolean {
  const name = nameOf(path);
  return path.endsWith('/') ? TOOL_FOLDERS.has(name) || TOOL_FOLDER.test(name) : TOOL_FILE.test(name);
}

/** A folder with one of these in it is a cache, a Python environment or another checkout, whatever its name. */
export const TOOL_MARKS: ReadonlyArray<string> = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta', '.git'];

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
