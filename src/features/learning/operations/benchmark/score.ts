import { type Issue, issue } from '../../../../core/issue.ts';
import { percentage } from '../../../../core/text.ts';
import type { Case } from './suite.ts';

export interface Outcome extends Case {
  /** The entries that reached the agent. */
  readonly injected: ReadonlyArray<string>;
  readonly ms: number;
}

export interface Figures {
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

export const mistakesIn = (outcomes: ReadonlyArray<Outcome>): ReadonlyArray<Mistake> =>
  outcomes
    .map(({ prompt, wanted, injected }) => ({
      prompt,
      missed: wanted.filter((id) => !injected.includes(id)),
      wrong: injected.filter((id) => !wanted.includes(id)),
    }))
    .filter(({ missed, wrong }) => missed.length || wrong.length);

export function figuresOf(outcomes: ReadonlyArray<Outcome>): Figures {
  const mistakes = mistakesIn(outcomes);
  const times = outcomes.map(({ ms }) => ms).sort((a, b) => a - b);
  const quantile = (share: number): number => Number(times[Math.ceil(share * times.length) - 1]?.toFixed(2));
  return {
    recall: 1 - mistakes.flatMap(({ missed }) => missed).length / outcomes.flatMap(({ wanted }) => wanted).length,
    wrong_injection_rate: mistakes.filter(({ wrong }) => wrong.length).length / outcomes.length,
    latency_ms: { median: quantile(0.5), p95: quantile(0.95) },
  };
}

export function shortfallsOf({ recall, wrong_injection_rate, latency_ms }: Figures): ReadonlyArray<Issue> {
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
