// What the doctor says of the sandbox.
import * as Effect from 'effect/Effect';
import { describeSandbox } from '../../../core/sandbox/describe.ts';
import { grantsVariable, type Policy } from '../../../core/sandbox/policy.ts';
import { type Permission, withHome } from '../../../core/sandbox/view.ts';
import type { Workflow } from '../../../core/spec/work-spec.ts';
import { isWithin, joinPath, relativeTo } from '../../../core/tree.ts';
import { Files } from '../../../services/files.ts';
import { Home } from '../../../services/home.ts';
import { Sandbox } from '../../../services/sandbox.ts';
import { accessOf, placeIn } from '../../checks/confine.ts';
import { info, type Remark, warn } from '../../diagnosis.ts';
import type { Program } from '../../program.ts';

type Look = Program<ReadonlyArray<Remark>>;

/** Which parts are switched off. */
export const sandboxWarnings = (workflow: Workflow): ReadonlyArray<Remark> => [
  ...(workflow.execution.validation_sandbox
    ? []
    : [warn('Checks and Setup run with your rights.', 'Remove `validation_sandbox: off` from WORKFLOW.md.')]),
  ...(accessOf(workflow).agents
    ? []
    : [warn('Agents other than Codex run with your rights.', 'Remove `agents: off` from WORKFLOW.md.')]),
];

/** Fails if the workflow needs a sandbox for its checks, and none starts. */
export const sandboxStarts = (workflow: Workflow): Look =>
  workflow.execution.validation_sandbox
    ? Effect.map(Sandbox.probe, (program) => [
        info(`${program} starts, and a forbidden write fails. The sandbox is ${describeSandbox(workflow)}.`),
      ])
    : Effect.succeed([]);

const idleGrants = (workflow: Workflow): Look =>
  Effect.gen(function* () {
    const { env } = yield* Home;
    const grants = accessOf(workflow);
    const paths = [...grants.read, ...grants.write];
    const found = yield* Files.inspect(paths.map((path) => withHome(env.HOME ?? '', path)));
    const unset = grants.env.filter((name) => !Object.keys(env).some((each) => grantsVariable([name], each)));
    const hint = 'Check its spelling under "## Sandbox" in WORKFLOW.md.';
    return [
      ...paths.flatMap((path, at) => (found[at] ? [] : warn(`${path} is granted, and does not exist.`, hint))),
      ...unset.map((name) => warn(`${name} is granted, and is not set.`, hint)),
    ];
  });

function describe(policy: Policy, own: string, userHome: string): ReadonlyArray<Remark> {
  const { rules, cache, network, ports, withheld } = policy;
  const shown = (path: string): string => relativeTo(userHome, path)?.replace(/^/, '~/') ?? path;
  const having = (access: Permission): ReadonlyArray<string> => {
    const paths = rules.filter((rule) => rule.access === access && !isWithin(rule.path, own) && rule.path !== cache);
    return paths.map(({ path }) => shown(path)).sort();
  };
  const writable = ['its room', 'a private home and temporary folder', `the cache ${shown(cache)}`, ...having('write')];
  const loopback = ports.length
    ? `its own loopback, and the host's ports ${ports.join(', ')}`
    : 'its own loopback only';
  return [
    info(`A check writes to ${writable.join(', ')}.`),
    info(`Hidden: ${having('none').join(', ')}`),
    info(`Readable within those: ${having('read').join(', ') || 'nothing'}`),
    info(`Network: ${network ? "the host's, with all its ports" : loopback}`),
    info(`Variables withheld: ${withheld.toSorted().join(', ') || 'none'}`),
    info("Setup also has the network, and the package managers' settings and tokens."),
  ];
}

/** From the very policy that a check would be given now. */
export const sandboxReach = (workflow: Workflow): Look =>
  Effect.gen(function* () {
    const warnings = [...sandboxWarnings(workflow), ...(yield* idleGrants(workflow))];
    if (!workflow.execution.validation_sandbox) return warnings;
    const started = yield* sandboxStarts(workflow);
    const { privateFolder: folder } = yield* placeIn('');
    const access = accessOf(workflow);
    // Opening would make a granted folder that is missing.
    const { env } = yield* Home;
    const write = yield* Effect.filter(access.write, (path) =>
      Effect.map(Files.inspect([withHome(env.HOME ?? '', path)]), ([found]) => found !== null),
    );
    const place = { top: joinPath(folder, 'tree'), folder, isClean: true, read: [], settings: [] };
    const { policy } = yield* Sandbox.open({ ...place, purpose: 'check', access: { ...access, write } });
    return [...started, ...describe(policy, folder, env.HOME ?? '/'), ...warnings];
  }).pipe(Effect.scoped);
