import campaign from './skills/campaign.md?raw';
import draftContract from './skills/draft-contract.md?raw';
import planTests from './skills/plan-tests.md?raw';
import specifyChange from './skills/specify-change.md?raw';
import verifyCompletion from './skills/verify-completion.md?raw';

/** Each skill's `SKILL.md`, by its name. */
export const PLUGIN_SKILLS: Readonly<Record<string, string>> = {
  'draft-contract': draftContract,
  campaign,
  'plan-tests': planTests,
  'specify-change': specifyChange,
  'verify-completion': verifyCompletion,
};
