// A second opinion on the gate. It imports nothing, so that it cannot share a mistake with the reducer.

/** What is unproven about the merge in a ledger's text. */
export function audit(text) {
  const all = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const merged = all.find(({ type }) => type === 'work_merged');
  if (!merged) return [];
  const latest = (types, holds = () => true) =>
    all.findLast(({ seq, type, data }) => seq < merged.seq && types.includes(type) && holds(data));

  const asked = latest(['work_created', 'work_amended']);
  const { contract, workflow, policies, held_out } = asked.data.spec;
  const candidate = latest(['tree_captured', 'base_merged'])?.data.candidate.tree;
  const landing = merged.data.by === 'assay' ? latest(['merge_started'])?.data.to : { ...merged.data, tree: candidate };
  const faults = landing?.commit === merged.data.commit ? [] : ['another commit landed than was announced'];

  for (const tree of new Set([candidate, landing?.tree])) {
    for (const { id } of [...contract.validations, ...workflow.validations].filter((each) => !each.held_out)) {
      const result = latest(['validation_recorded'], (data) => data.tree === tree && data.id === id);
      if (!(result?.data.status === 'passed' && result.seq > asked.seq)) faults.push(`${id} has not passed on ${tree}`);
    }
    const hidden = latest(['held_out_recorded'], (data) => data.tree === tree);
    if (held_out && !(hidden?.data.failed.length === 0 && hidden.seq > asked.seq))
      faults.push(`the held-out checks have not passed on ${tree}`);
  }

  for (const { name } of workflow.guards) {
    const verdict = latest(['guard_recorded'], ({ guard, tree }) => guard === name && tree === candidate);
    const standings = verdict?.data.concerns.map(({ standing }) => standing) ?? [];
    const failed = verdict?.data.outcome === 'fail' || standings.some((each) => !/^(allowed|approvable)$/.test(each));
    if (!(verdict?.seq > asked.seq) || failed) faults.push(`${name} has not passed ${candidate}`);
    else if (verdict.data.outcome !== 'pass' || standings.includes('approvable')) {
      const given = latest(
        ['approval_given'],
        ({ guard, subject }) => guard === name && subject === verdict.data.subject,
      );
      const reviewerMay = name === 'test_integrity' && workflow.review.test_changes === 'reviewer';
      if (!(given?.data.by === 'operator' || (reviewerMay && given?.seq > asked.seq)))
        faults.push(`nobody has approved what ${name} found`);
    }
  }

  const review = latest(['review_recorded'], ({ tree }) => tree === candidate);
  const obligations = [...contract.requirements, ...contract.checklist, ...policies];
  const vouched = review?.data.result === 'PASS' && obligations.every(({ id }) => review.data.met.includes(id));
  if (!vouched || review.seq < asked.seq) faults.push(`no review has passed ${candidate}`);
  if (latest(['work_reopened'])?.seq > review?.seq) faults.push('the work was reopened after its review');
  return faults;
}
