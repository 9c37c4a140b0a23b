import { type Issue, issue } from '../../../core/issue.ts';
import { percentage } from '../../../core/text.ts';
import type { IndexName, SearchEntry } from './entry.ts';

export interface Case {
  readonly prompt: string;
  /** The entries that should reach the agent. With none, the prompt should get nothing. */
  readonly wanted: ReadonlyArray<string>;
}

export interface Suite {
  readonly name: 'fixture' | 'synthetic';
  /** Who decided what each prompt should get. */
  readonly labels: 'model-labelled' | 'generated';
  readonly indexes: Readonly<Record<IndexName, ReadonlyArray<SearchEntry>>>;
  readonly cases: ReadonlyArray<Case>;
}

/** Where and when every prompt is asked. */
export const PROJECT = 'benchmark';
export const NOW_MS = Date.UTC(2026, 0, 1);

export const entry = (id: string, text: string, rest: Partial<SearchEntry> = {}): SearchEntry => ({
  id,
  kind: 'fact',
  project: null,
  title: '',
  text,
  steps: [],
  standing: 0,
  atMs: NOW_MS,
  expiresMs: null,
  ...rest,
});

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
  return { name: 'synthetic', labels: 'generated', indexes: { memories, skills: [], recipes: [] }, cases };
}

export interface CaseResult extends Case {
  /** The entries that reached the agent. */
  readonly injected: ReadonlyArray<string>;
  readonly ms: number;
}

export interface RecallFigures {
  /** Of the wanted entries, the share that was injected. */
  readonly recall: number;
  /** Of all prompts, the share that got an entry which they should not have. */
  readonly wrong_injection_rate: number;
  readonly latency_ms: { readonly median: number; readonly p95: number };
}

export interface Mistake {
  readonly prompt: string;
  readonly missed: ReadonlyArray<string>;
  readonly wrong: ReadonlyArray<string>;
}

export const DEFAULT_THRESHOLDS = { min_recall: 0.8, max_wrong_injection_rate: 0.1, max_p95_ms: 25 } as const;

export const mistakesIn = (outcomes: ReadonlyArray<CaseResult>): ReadonlyArray<Mistake> =>
  outcomes
    .map(({ prompt, wanted, injected }) => ({
      prompt,
      missed: wanted.filter((id) => !injected.includes(id)),
      wrong: injected.filter((id) => !wanted.includes(id)),
    }))
    .filter(({ missed, wrong }) => missed.length || wrong.length);

export function figuresOf(outcomes: ReadonlyArray<CaseResult>): RecallFigures {
  const mistakes = mistakesIn(outcomes);
  const times = outcomes.map(({ ms }) => ms).sort((a, b) => a - b);
  const quantile = (share: number): number => Number(times[Math.ceil(share * times.length) - 1]?.toFixed(2));
  return {
    recall: 1 - mistakes.flatMap(({ missed }) => missed).length / outcomes.flatMap(({ wanted }) => wanted).length,
    wrong_injection_rate: mistakes.filter(({ wrong }) => wrong.length).length / outcomes.length,
    latency_ms: { median: quantile(0.5), p95: quantile(0.95) },
  };
}

export function shortfallsOf({ recall, wrong_injection_rate, latency_ms }: RecallFigures): ReadonlyArray<Issue> {
  const { min_recall, max_wrong_injection_rate, max_p95_ms } = DEFAULT_THRESHOLDS;
  const hint = 'Run `assay memory benchmark --json` and read `mistakes`.';
  const unless = (holds: boolean, message: string, advice: string): ReadonlyArray<Issue> =>
    holds ? [] : [issue('validation_failed', message, advice)];
  return [
    ...unless(recall >= min_recall, `Recall is ${percentage(recall)}, under ${percentage(min_recall)}.`, hint),
    ...unless(
      wrong_injection_rate <= max_wrong_injection_rate,
      `${percentage(wrong_injection_rate)} of prompts got a wrong injection, over ${percentage(max_wrong_injection_rate)}.`,
      hint,
    ),
    ...unless(
      latency_ms.p95 <= max_p95_ms,
      `The 95th percentile of latency is ${latency_ms.p95} ms, over ${max_p95_ms} ms.`,
      'Run it again when the machine is idle.',
    ),
  ];
}
