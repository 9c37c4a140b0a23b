import { type Case, entry, type Suite } from './suite.ts';

const SEED = 20_260_101;
const PROMPTS = 200;

const CONSONANTS = 'bdfgklmnprtvz';
const VOWELS = 'aou';
const TOPICS = ['queue', 'ledger', 'gateway', 'scheduler', 'exporter', 'mailer', 'crawler', 'indexer'];

/** Park and Miller's generator: the same set on every machine. */
function dice(seed: number): (sides: number) => number {
  let state = seed;
  return (sides) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % sides;
  };
}

/** Every entry has two made-up names, a word that an eighth of the others have, and words that all of them have. */
export function syntheticSuite(size = 10_000): Suite {
  const roll = dice(SEED);
  const syllable = (): string => CONSONANTS.charAt(roll(CONSONANTS.length)) + VOWELS.charAt(roll(VOWELS.length));
  const name = (): string => Array.from({ length: 6 }, syllable).join('');
  const newFact = (id: string) => ({ id, service: name(), store: name(), topic: TOPICS[roll(TOPICS.length)] });
  const facts = Array.from({ length: size }, (_, n) => newFact(`fact-${n}`));

  const cases = Array.from({ length: PROMPTS }, (_, n): Case => {
    const known = n % 2 === 0 ? facts[roll(size)] : undefined;
    const { service, store, topic } = known ?? newFact('');
    const prompts = [
      `Where does the ${service} ${topic} keep its settings?`,
      `Fix the service ${service}`,
      `Tidy the layout of the dashboard. Then move ${service} off ${store}. Leave the footer alone.`,
    ];
    return { prompt: prompts[roll(prompts.length)] ?? '', wanted: known ? [known.id] : [] };
  });
  const memories = facts.map(({ id, service, store, topic }) =>
    entry(id, `The ${topic} service ${service} keeps its settings in ${store}`),
  );
  return { name: 'synthetic', labels: 'generated', shelves: { memories, skills: [], recipes: [] }, cases };
}
