// A work whose checks run with the sandbox on or off, in the environment of whoever runs the benchmark.
import { join } from 'node:path';
import { createWork } from '../work.mjs';
import { inWorld, write } from '../world.mjs';

/** The point is to meet real toolchains, stores and settings, so only Assay's own folder is made up. */
export const inOwnEnvironment = (use, options) =>
  inWorld((world) => {
    for (const name of Object.keys(world.env)) delete world.env[name];
    const own = Object.entries(process.env).filter(([name]) => !/^(?:npm_|INIT_CWD$)/.test(name));
    Object.assign(world.env, Object.fromEntries(own), { ASSAY_HOME: join(world.scratch, 'assay') });
    return use(world);
  }, options);

const OPERATOR = ['-c', 'user.name=Operator', '-c', 'user.email=operator@example.com', '-c', 'commit.gpgsign=false'];

export async function createChecks(world, id, { sandbox, setup, checks }) {
  const execution = `## Execution\n- agent: scripted\n- validation_sandbox: ${sandbox}\n\n`;
  const own = {
    'WORKFLOW.md': execution + (setup ? `## Setup\n- \`\` ${setup} \`\`\n` : ''),
    '.assay/config.toml': world.config,
  };
  write(world.root, own);
  await world.git('add', '--force', '--', ...Object.keys(own));
  await world.git(...OPERATOR, 'commit', '--no-verify', '--allow-empty', '-m', 'Use Assay');
  const items = checks.map((check, at) => `- VAL-${at + 1}: \`\` ${check} \`\`\n  - covers: REQ-1\n`);
  const contract = `## Requirement IDs\n- REQ-1: The checks pass.\n\n## Validation IDs\n${items.join('')}`;
  await createWork(world, id, { brief: 'Change nothing.\n', contract });
}
