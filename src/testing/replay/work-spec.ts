import { digest, fingerprint } from '../../core/digest.ts';
import { parseContract, withoutHeldOut } from '../../core/documents/contract.ts';
import type { Parsed } from '../../core/documents/source.ts';
import { WITHHELD } from '../../core/documents/validations.ts';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import { errorOf } from '../../core/errors.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';

/** What an operator writes, as Markdown. */
export interface SpecDocuments {
  /** Without it, there is one requirement, `REQ-1`, and one validation, `VAL-1`. */
  readonly contract?: string;
  /** Without it, every default holds. */
  readonly workflow?: string;
}

export const PLAIN_CONTRACT = '## Requirement IDs\n- REQ-1: It works.\n## Validation IDs\n- VAL-1: `npm test`\n';
const TITLE = 'Make it work';

function orThrow<A>(parsed: Parsed<A>): A {
  if (parsed._tag === 'Left') throw errorOf(parsed.left);
  return parsed.right;
}

/** The spec that `work create` would make of these documents. A mistake in them throws what the command would say. */
export function workSpec({ contract: text = PLAIN_CONTRACT, workflow }: SpecDocuments = {}): WorkSpec {
  const source = { file: 'Contract.md', text };
  const contract = orThrow(parseContract(source));
  const hidden = contract.validations.filter(({ held_out }) => held_out);
  return {
    title: TITLE,
    directory: '',
    contract: {
      ...contract,
      validations: contract.validations.map((each) =>
        each.held_out ? { ...each, command: WITHHELD, cwd: null, report: null } : each,
      ),
    },
    policies: [],
    workflow: orThrow(parseWorkflow(workflow === undefined ? null : { file: 'WORKFLOW.md', text: workflow })),
    texts: {
      brief: digest(TITLE),
      contract: digest(withoutHeldOut(source)),
      workflow: workflow === undefined ? null : digest(workflow),
    },
    agents: null,
    held_out: hidden.length ? fingerprint(hidden) : null,
    handed: [],
  };
}
