import type { Learning } from './ledger.ts';

/** Codex's own instructions and tools, which go with every prompt, and room for reasoning and an answer. */
const OVERHEAD_TOKENS = 12_000;
const BYTES_PER_TOKEN = 3;

export interface Budget {
  /** A date in UTC. */
  readonly day: string;
  readonly limit: number;
  /** What calls reported. */
  readonly used: number;
  /** Held for calls that still run, or that never reported. */
  readonly reserved: number;
  readonly remaining: number;
  readonly calls: number;
}

export const estimateTokens = (prompt: string): number =>
  OVERHEAD_TOKENS + Math.ceil(new TextEncoder().encode(prompt).length / BYTES_PER_TOKEN);

export function budgetOf({ charges }: Pick<Learning, 'charges'>, limit: number, nowMs: number): Budget {
  const day = new Date(nowMs).toISOString().slice(0, 10);
  const today = [...charges.values()].filter((charge) => charge.day === day);
  const total = (settled: boolean): number =>
    today.reduce((sum, charge) => sum + (charge.settled === settled ? charge.tokens : 0), 0);
  const [used, reserved] = [total(true), total(false)];
  return { day, limit, used, reserved, remaining: Math.max(0, limit - used - reserved), calls: today.length };
}
