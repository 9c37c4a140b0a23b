// Tells from a failure what the sandbox kept from the command. Running it unconfined to see is no option.
import { type Issue, issue } from '../issue.ts';
import { isWithin, parentOf, relativeTo } from '../tree.ts';
import { excerpt } from '../validation/outcome.ts';
import { grantsVariable, type Policy, type SandboxRequest, TEMPORARY } from './policy.ts';
import { accessAt, type Machine, trailOf, withHome } from './view.ts';

export interface Clues {
  readonly output: string;
  readonly command: string;
  /** The texts of the project's scripts that the command reaches. */
  readonly scripts: ReadonlyArray<string>;
  readonly cwd: string;
}

/** One thing to grant: the key under `## Sandbox`, and its value. */
export interface NeededGrant {
  readonly key: 'ports' | 'env' | 'read' | 'write' | 'network';
  readonly value: string;
}

const REFUSED =
  /ECONNREFUSED|connection ?refused|ConnectException|(?:could ?n[o']t|cannot|can't|failed to|unable to) connect|fetch failed|no response|operation not permitted/i;
const NO_NETWORK =
  /EAI_AGAIN|\bENOTFOUND|ENETUNREACH|gaierror|name resolution|name or service not known|nodename nor servname|(?:could ?n[o']t|unable to|failed to) resolve host|no such host|dial tcp: lookup|failed to lookup address|UnknownHostException|unknown host:? [\w-]+\.\w|network is unreachable|ERR_NAME_NOT_RESOLVED|ERR_INTERNET_DISCONNECTED|GOPROXY=off|network (?:was|is) disabled|network connectivity is disabled|(?:cannot|can't|no cached) .* offline mode|using offline mode|--offline was specified/i;
const READ_ONLY = /EROFS|read-only file ?system|operation not permitted/i;
const NOT_CREATED =
  /^(?=.*(?:ENOENT|no such file|directory nonexistent)).*(?:\b(?:touch|creat|mkdir|writ)|: line \d+: )/i;
const MISSING =
  /ENOENT|EACCES|EPERM|no such file|not found|NotFound|NoSuchFile|permission denied|not permitted|does ?n[o']t exist|missing|(?:could ?n[o']t|cannot|can't|failed to|unable to) (?:find|open|read|access|stat|load|connect|cd)|ECONNREFUSED/i;

/** What npm, make and the like print around a command that itself says nothing. */
const CHATTER =
  /^\s*(?:$|[>$+] |npm (?:error|ERR!|warn)|g?make(?:\[\d+])?: |ELIFECYCLE|error Command failed|yarn run|info )/;

/** A runner lists the tests that pass or are skipped, with their reasons, beside those that fail. */
const NO_FAILURE =
  /^\s*(?:ok\b|[✓✔√○↓]|# Subtest|=== RUN|--- (?:PASS|SKIP))|\b(?:PASSED|SKIPPED)\b|# SKIP|\.\.\. (?:ok|ignored|skipped)\b/;

/** A test of how an error is handled names that error in its title and in its source. */
const TITLE_OR_SOURCE =
  /^\s*(?:not ok \d+ - |[✕✖×●] |FAIL .* > |--- FAIL|_{3,} |(?:> *)?\d+ ?\||except\b|(?:> *)?with (?:pytest\.raises|self\.assertRaises))|side_effect/;

/** A test that sets or removes a variable has no use for the user's. */
const SETS_VARIABLE =
  /(?:(?:set|del|unset|stub)env\(|patch\.dict\([^{]*\{)\s*["'](\w+)|\benv(?:iron)?(?:\.|\[["'])(\w+)["'\]]* ?=(?!=)|delete process\.env\.(\w+)/gi;

const OF_A_VARIABLE =
  /env|KeyError|variable|not set|unset|be set|missing|required|defined|empty|\bneeds?\b|\$\{?[A-Z]/i;

/** A shell starts its complaint with the script that it is running. */
const SCRIPT_AND_LINE = /^\/[^:]+: (?:line )?\d+: /;

const LINE_CHARS = 2000;
const MOST_PATHS = 200;
const MOST_FILES = 20;
const MOST_NAMED = 5;

const PATH =
  /(["'`‘])((?:\/|~\/|\.\.\/|\$\{?HOME}?\/)[^"'`’\n]{1,500})["'`’]|(?<![\w.~}/-])(?:(?:unix|file):\/\/)?((?:\/|~\/|\.\.\/|\$\{?HOME}?\/)[^\s"'`:,;()[\]<>|&]{1,500})/g;

/** A relative import starts from its own file, which is not known here. */
const pathsIn = (text: string): ReadonlyArray<string> =>
  [...text.matchAll(PATH)]
    .flatMap(([, , quoted, bare = '']) => (quoted ? quoted : [bare, bare.replace(/\.$/, '')]))
    .filter((path) => !path.startsWith('../') || !/module|import|resolve/i.test(text));

const numbersIn = (text: string): ReadonlyArray<number> =>
  [...text.matchAll(/(?<![\w.-])\d{2,5}(?![\w-]|\.\d)/g)].map(([digits]) => Number(digits));

interface FailedRun {
  readonly machine: Machine;
  readonly request: SandboxRequest;
  readonly policy: Policy;
  readonly clues: Clues;
  readonly lines: ReadonlyArray<string>;
  /** The command and its scripts, if the output gives no reason at all. Otherwise empty. */
  readonly silent: string;
}

const errorsIn = (lines: ReadonlyArray<string>, pattern: RegExp): ReadonlyArray<string> =>
  lines.filter((line) => pattern.test(line) && !TITLE_OR_SOURCE.test(line));

/** The texts of the project's files that the output names. */
function sourcesOf({ machine, clues, lines }: FailedRun): ReadonlyArray<string> {
  const files = [...new Set(lines.join('\n').match(/(?<![\w./-])\w[\w./-]{0,200}\.[a-z]{1,4}\b/g))];
  return files.slice(0, MOST_FILES).map((file) => machine.textOf(`${clues.cwd}/${file}`) ?? '');
}

function ports(run: FailedRun): ReadonlyArray<NeededGrant> {
  const { machine, policy, clues, lines, silent } = run;
  const refusals = errorsIn(lines, REFUSED);
  if (policy.network || !(refusals.length || silent)) return [];
  const addresses = refusals
    .join('\n')
    .matchAll(/(?:localhost|\.0\.\d|::1?]?)["']?(?::|\)? port |, (?:port[= ])?)(\d+)/g);
  const named = [...addresses].map(([, port]) => Number(port));
  // Some clients do not say whom they called, so the port is looked for in what the failure points to.
  const guessed = (): ReadonlyArray<number> => {
    const sources = refusals.length ? sourcesOf(run) : [];
    const texts = [...refusals, clues.command, ...clues.scripts, ...sources].join('\n');
    const variables = [...new Set(texts.match(/\w+/g))].map(
      (name) => (Object.hasOwn(machine.env, name) && machine.env[name]) || '',
    );
    return numbersIn([texts, ...variables].join('\n')).filter((port) => port >= 1024);
  };
  const suspects = named.length ? named : guessed();
  // The kernel takes a while to list them.
  const listening = suspects.length ? machine.ports() : [];
  return suspects
    .filter((port) => listening.includes(port) && !policy.ports.includes(port))
    .map((port) => ({ key: 'ports', value: String(port) }));
}

function variables(run: FailedRun): ReadonlyArray<NeededGrant> {
  const { policy, clues, lines, silent } = run;
  // A command that tests for a variable's absence has what it wants.
  const wanted = (text: string): string => text.replace(/-z +"?\$\{?\w+/g, '');
  const expanded = wanted(clues.command).match(/\$\{?\w+/g) ?? [];
  const output = lines.join('\n');
  // Pydantic names a setting in lower case, and Rust does not name it at all.
  const settings = output.match(/\w+(?=\n(?:E)? +field required)/gi)?.map((name) => name.toUpperCase()) ?? [];
  const inRust = /\bNotPresent\b/.test(output)
    ? (sourcesOf(run)
        .join('\n')
        .match(/\bvar\("\w+/g) ?? [])
    : [];
  const wordsOf = (texts: ReadonlyArray<string>): ReadonlySet<string> =>
    new Set([...texts, ...expanded, ...settings, ...inRust, wanted(silent)].join('\n').match(/\w+/g));
  // A name of one word, such as `DISPLAY` or `TOKEN`, has other uses.
  const [anywhere, asVariable] = [wordsOf(lines), wordsOf(lines.filter((line) => OF_A_VARIABLE.test(line)))];
  const own = new Set([...output.matchAll(SETS_VARIABLE)].flatMap((match) => match.slice(1)));
  return policy.withheld
    .filter((name) => (name.includes('_') ? anywhere : asVariable).has(name) && !own.has(name))
    .map((value) => ({ key: 'env', value }));
}

function paths({ machine, request, policy, clues, lines, silent }: FailedRun): ReadonlyArray<NeededGrant> {
  const { rules } = policy;
  const real = (path: string): string => trailOf(machine, path).end;
  const onHost = (path: string): string => {
    if (path.startsWith('../')) return real(`${clues.cwd}/${path}`);
    const written = withHome(machine.home, path.replace(/^\$\{?HOME}?/, '~'));
    const inHome = request.purpose === 'agent' || machine.kindOf(written) ? null : relativeTo(policy.home, written);
    return inHome === null ? written : `${machine.home}/${inHome}`;
  };
  const nearest = (path: string): string => (!path || machine.kindOf(path) ? path : nearest(parentOf(path)));
  const isTooWide = (path: string): boolean =>
    TEMPORARY.includes(path) || isWithin(real(machine.home), path) || isWithin(path, real(machine.assayHome));
  const shown = (path: string): string => {
    const inHome = relativeTo(machine.home, path) ?? relativeTo(real(machine.home), path);
    return inHome === null ? path : `~/${inHome}`;
  };
  const named = (pattern: RegExp, more: ReadonlyArray<string> = []): ReadonlyArray<string> => {
    // Rust and Java give the path on one line, and the cause a little below.
    const near = lines.filter((_, at) =>
      lines.slice(at, at + (pattern === READ_ONLY ? 4 : 1)).some((line) => pattern.test(line)),
    );
    const found = near.flatMap((line) => pathsIn(line.replace(SCRIPT_AND_LINE, '')));
    return [...new Set([...found, ...more])].slice(0, MOST_PATHS).map(onHost);
  };

  // A link in the tree that leads to something hidden fails under its own name.
  const linked = machine.linksIn(clues.cwd).map((name) => real(`${clues.cwd}/${name}`));
  const toRead = named(MISSING, [...pathsIn(silent), ...(lines.some((line) => MISSING.test(line)) ? linked : [])])
    .filter((path) => machine.kindOf(path) && accessAt(rules, real(path)) === 'none' && !isTooWide(real(path)))
    .filter(
      (path) =>
        !rules.some(
          (rule) =>
            rule.access !== 'none' && isWithin(rule.path, real(path)) && !machine.checkouts.includes(real(path)),
        ),
    );
  // In a hidden folder, a new file fails for want of the folder.
  const inHidden = named(NOT_CREATED).filter(
    (path) => !machine.kindOf(path) && machine.kindOf(parentOf(path)) && !isTooWide(real(parentOf(path))),
  );
  const toWrite = [...named(READ_ONLY), ...inHidden.filter((path) => accessAt(rules, real(path)) === 'none')]
    .filter((path) => accessAt(rules, real(path)) !== 'write' && machine.kindOf(path) !== 'program')
    .map((path) => (machine.kindOf(path) || isTooWide(real(nearest(path))) ? path : nearest(path)))
    .filter((path) => path.lastIndexOf('/') > 0 && !isTooWide(real(path)) && !isWithin(path, request.top));
  return [
    ...toWrite.map((path): NeededGrant => ({ key: 'write', value: shown(path) })),
    ...toRead
      .filter((path) => !toWrite.includes(path))
      .map((path): NeededGrant => ({ key: machine.kindOf(path) === 'socket' ? 'write' : 'read', value: shown(path) })),
  ];
}

const network = ({ policy, lines }: FailedRun): ReadonlyArray<NeededGrant> =>
  !policy.network && errorsIn(lines, NO_NETWORK).length ? [{ key: 'network', value: 'on' }] : [];

/** What a failure points to, of all that exists on the machine and is kept from the command. */
export function withheldFrom(
  machine: Machine,
  request: SandboxRequest,
  policy: Policy,
  clues: Clues,
): ReadonlyArray<NeededGrant> {
  const all = clues.output.split('\n').map((line) => line.slice(0, LINE_CHARS));
  const lines = all.filter((line) => !NO_FAILURE.test(line));
  const silent = all.every((line) => CHATTER.test(line)) ? [clues.command, ...clues.scripts].join('\n') : '';
  const found = [ports, variables, paths, network].flatMap((find) =>
    find({ machine, request, policy, clues, lines, silent }),
  );
  const { withhold } = request.access;
  const isMeant = ({ key, value }: NeededGrant): boolean => {
    if (key === 'env') return grantsVariable(withhold, value);
    const path = withHome(machine.home, value);
    return withhold.some((each) => isWithin(key === 'network' ? key : path, withHome(machine.home, each)));
  };
  const distinct = new Map(found.filter((each) => !isMeant(each)).map((each) => [`${each.key} ${each.value}`, each]));
  return [...distinct.values()].slice(0, MOST_NAMED);
}

const NOUNS: Readonly<Record<NeededGrant['key'], (value: string) => string>> = {
  ports: (port) => `the host's port ${port}`,
  env: (name) => `the variable ${name}`,
  read: (path) => `the path ${path}`,
  write: (path) => `writing to ${path}`,
  network: () => 'the network',
};

const written = ({ key, value }: NeededGrant): string => (key === 'read' || key === 'write' ? `\`${value}\`` : value);

/** The lines for `## Sandbox`, one for each key. */
const linesFor = (withheld: ReadonlyArray<NeededGrant>): string =>
  [...new Set(withheld.map(({ key }) => key))]
    .map(
      (key) =>
        `"- ${key}: ${withheld
          .filter((each) => each.key === key)
          .map(written)
          .join(', ')}"`,
    )
    .join(' and ');

const nounsFor = (withheld: ReadonlyArray<NeededGrant>): string =>
  withheld.map(({ key, value }) => NOUNS[key](value)).join(', ');

/** An output that ends with the grants, where the agent and the operator both read it. */
export const withNote = (output: string, withheld: ReadonlyArray<NeededGrant>): string =>
  withheld.length
    ? `${output.trimEnd()}\n[Assay's sandbox withholds ${nounsFor(withheld)}. Only the operator can grant that, with ${linesFor(withheld)} under "## Sandbox" in WORKFLOW.md.]\n`
    : output;

export interface Blocked {
  /** The command, and how it ended. */
  readonly what: string;
  readonly output: string;
  readonly withheld: ReadonlyArray<NeededGrant>;
}

const SHOWN_CHARS = 1000;

/** For a failure before any change. `then` says how to go on once the workflow is edited. */
export function blockedIssue({ what, output, withheld }: Blocked, then: string): Issue {
  const said = excerpt(output.replace(/\[Assay's sandbox withholds .*\n$/, ''), SHOWN_CHARS);
  const meant = withheld.map((each) => (each.key === 'network' ? each.key : written(each))).join(', ');
  const fetch = withheld.some(({ key }) => key === 'network')
    ? ' Dependencies are better fetched under "## Setup".'
    : '';
  return issue(
    'sandbox_blocked',
    `${what} on the base, and the sandbox withholds ${nounsFor(withheld)}.\n${said}`.trimEnd(),
    `Add ${linesFor(withheld)} under "## Sandbox" in WORKFLOW.md, then ${then}.${fetch} If it should do without, add "- withhold: ${meant}" instead.`,
  );
}
