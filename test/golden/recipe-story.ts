import { sweepRefinements } from '../../src/features/learning/operations/advice.ts';
import { settleTurn } from '../../src/features/learning/operations/injections.ts';
import { forgetRecipe, listRecipes } from '../../src/features/learning/operations/skills.ts';
import {
  activeSkill,
  configure,
  disable,
  given,
  lastTurn,
  runs,
  scripted,
} from '../features/learning/fixtures/runtime-skill-story.ts';
import { edits, prompt, stops } from '../features/sessions/fixtures/trace-story.ts';

/** Makes every type of event in the ledger of recipes. */
export async function recipeStory(world, home) {
  await configure(world, home, '[memory]\nrefine = true\nreflect = "always"\n');
  const id = await activeSkill(home, 'Mending the sum');
  const model = scripted({ steps: [{ text: 'Read src/sum.js, and keep its signature.', basis: [id] }] });
  const advised = [prompt('Fix sum'), given({ kind: 'skill', id }), edits()];
  await home.run(model.under(settleTurn(lastTurn('first', advised, runs('npm test && npm run lint'), stops()))));
  await home.run(settleTurn(lastTurn('second', prompt('Fix mean'), edits(), runs('npm test'), stops())));
  const { recipes } = await home.run(listRecipes({ everywhere: true }));
  await home.run(forgetRecipe({ id: recipes.at(-1).id, everywhere: true }));
  await home.run(disable(id));
  await home.run(sweepRefinements);
  await configure(world, home, '');
}
