// Real faults in the gate and in recovery. Each replaces the text `sound` in one source file, in a scratch bundle only.
export const FAULTS = [
  {
    name: 'the gate overlooks a failed check',
    file: 'src/core/work/gate.ts',
    sound: ".filter(({ status }) => status !== 'passed')",
    broken: '.filter(() => false)',
  },
  {
    name: 'a review of an earlier tree still counts',
    file: 'src/core/work/state.ts',
    sound: 'work.review?.tree === work.candidate?.tree ? work.review : null',
    broken: 'work.review',
  },
  {
    name: 'a review may skip a requirement',
    file: 'src/core/work/answers.ts',
    sound: 'if (skipped.length)',
    broken: 'if (false)',
  },
  {
    name: 'a failed guard does not shut the gate',
    file: 'src/core/work/gate.ts',
    sound: '...guardIssues(work), ',
    broken: '',
  },
  {
    name: 'the gate does not wait for approval',
    file: 'src/core/work/gate.ts',
    sound: '...approvalIssues(work),',
    broken: '',
  },
  {
    name: 'a merged tree lands although it failed',
    file: 'src/core/work/decide.ts',
    sound: 'if (!failures.length) return [];',
    broken: 'return [];',
  },
  {
    name: 'the base is overwritten without a compare-and-swap',
    file: 'src/engine/operations/work/merge.ts',
    sound: 'git.moveRef(branchRef(work.baseBranch), base.commit, commit)',
    broken: 'git.setRef(branchRef(work.baseBranch), commit)',
  },
  {
    name: 'one pass more than the budget allows',
    file: 'src/core/work/next.ts',
    sound: 'work.spent.iterations >= iterations',
    broken: 'work.spent.iterations > iterations',
  },
  {
    name: 'a hanging check outlasts the time limit',
    file: 'src/engine/steps/driver.ts',
    sound: 'isTimed(work, step) ? timeLeftMs(work, nowMs) : null',
    broken: 'null',
  },
  {
    name: 'recovery forgets a merge that was under way',
    file: 'src/engine/operations/work/open.ts',
    sound: 'yield* settleMerge(session);',
    broken: '',
  },
  {
    name: 'recovery leaves a killed run open',
    file: 'src/engine/operations/work/open.ts',
    sound: "yield* session.decide({ kind: 'end_run', ending: 'killed', issues: [] });",
    broken: '',
  },
  {
    name: 'recovery takes an unfinished merge for a finished one',
    file: 'src/engine/steps/landing.ts',
    sound: '(yield* (yield* Git).isAncestor(to.commit, baseTip))',
    broken: 'true',
  },
  {
    name: "a feature lands without the others' checks",
    of: 'campaign',
    file: 'src/features/campaign/operations/landing.ts',
    sound: 'distinctChecks(landed,',
    broken: 'distinctChecks([],',
  },
  {
    name: 'the index is believed although the ledger has grown',
    file: 'src/engine/operations/work/list.ts',
    sound: 'row?.stamp === listed.stamp',
    broken: 'row',
  },
];
