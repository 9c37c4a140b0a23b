import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseLabel } from '../../src/core/streams/names.ts';
import { readStream } from '../../src/engine/ledger/streams.ts';
import { exportKnowledge } from '../../src/features/learning/operations/upkeep.ts';
import { STREAM_KINDS } from '../../src/library/features.ts';
import { project } from '../engine/story.ts';
import { atHome } from '../features/learning/fixtures/knowledge-home.ts';
import { learningStory } from './learning-story.ts';
import { memoryStory } from './memory-story.ts';
import { recipeStory } from './recipe-story.ts';
import { skillStory } from './skill-story.ts';

/** What an export must give back, without wording or weights, which a later release is free to improve. */
const MEANING = {
  memory: ({ memories }) => ({
    memories: memories.map(({ id, text, status, project, citations }) => ({ id, text, status, project, citations })),
  }),
  skill: ({ skills }) => ({
    skills: skills.map(({ id, status, version, versions }) => ({ id, status, version, versions })),
  }),
  recipe: ({ recipes }) => ({ recipes: recipes.map(({ id, command, project }) => ({ id, command, project })) }),
  learning: () => ({}),
};

/** One of the user's ledgers, with its texts beside it. */
const told = (name, story) => async () => {
  const folder = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-freeze-'));
  try {
    const world = await project();
    const home = atHome(world, folder);
    await story(world, home);
    const texts = join(folder, 'knowledge/texts', name);
    const files = fs.existsSync(texts) ? fs.readdirSync(texts) : [];
    const beside = {
      ...Object.fromEntries(files.map((file) => [file, fs.readFileSync(join(texts, file), 'utf8')])),
      'export.json': `${JSON.stringify(MEANING[name](await home.run(exportKnowledge)), null, 2)}\n`,
    };
    const stored = await home.run(readStream(parseLabel(STREAM_KINDS, `${name}:all`)));
    return { history: () => ({ ...stored, beside }) };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
};

export const KNOWLEDGE_STORIES = {
  memories: told('memory', memoryStory),
  skills: told('skill', skillStory),
  recipes: told('recipe', recipeStory),
  learning: told('learning', learningStory),
};
