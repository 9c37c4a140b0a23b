import { redact, redactDeep } from '../../../../core/redact.ts';
import type { ObserverSettings } from '../../../../core/spec/observer.ts';
import type { Excerpt, ToolEffect } from './observation.ts';

/** The most characters that are kept of each kind of text. */
export const KEPT_CHARS = { prompt: 4000, subject: 1000, preview: 500, label: 200, raw: 100_000 } as const;

/** Redacted beyond the cut, so that the cut never leaves half a secret, which no pattern would know. */
const MARGIN_CHARS = 8000;

/** The one way from what a hook sees to what it may write. */
export interface PrivacyFilter {
  readonly prompt: (text: string) => Excerpt;
  /** A command or a path. */
  readonly subject: (text: string) => Excerpt;
  /** A tool's output, an answer or injected context. */
  readonly preview: (text: string) => Excerpt;
  /** An ID or a name that the agent chose. */
  readonly label: (text: string) => string;
  readonly act: (act: ToolEffect<string>) => ToolEffect;
  readonly raw: (payload: unknown) => { readonly raw?: unknown };
}

/** `secrets` are the values of the environment's secret variables. */
export function privacyFilter(
  { strict, previews, raw_payloads }: ObserverSettings,
  hash: (text: string) => string,
  secrets: ReadonlyArray<string>,
): PrivacyFilter {
  const cut = (text: string, chars: number): string =>
    redact(text.slice(0, chars + MARGIN_CHARS), secrets)
      .slice(0, chars)
      .toWellFormed();
  const excerpt =
    (chars: number, isKept: boolean) =>
    (text: string): Excerpt => ({ hash: hash(text), chars: text.length, ...(isKept && { text: cut(text, chars) }) });
  const subject = excerpt(KEPT_CHARS.subject, !strict);
  return {
    prompt: excerpt(KEPT_CHARS.prompt, !strict),
    subject,
    preview: excerpt(KEPT_CHARS.preview, previews),
    label: (text) => cut(text, KEPT_CHARS.label),
    act: (act) => {
      if (act.kind === 'changed') return { ...act, path: act.path === null ? null : subject(act.path) };
      return act.kind === 'verified' ? { ...act, command: subject(act.command) } : act;
    },
    raw: (payload) => {
      if (!raw_payloads) return {};
      const { length } = JSON.stringify(payload);
      return { raw: length > KEPT_CHARS.raw ? { left_out_chars: length } : redactDeep(payload, secrets) };
    },
  };
}
