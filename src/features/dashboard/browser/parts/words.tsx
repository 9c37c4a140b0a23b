import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Issue } from '../../../../core/issue.ts';
import type { Tone } from '../../../../core/work/tone.ts';

export const Badge = ({ tone, word }: { readonly tone: Tone; readonly word: string }): VNode => (
  <span class={`badge ${tone}`}>{word.replaceAll('_', ' ')}</span>
);

/** Code spans are all the Markdown that is heeded. */
export const Prose = ({ text }: { readonly text: string }): VNode => (
  <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>
);

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const Time = ({ at }: { readonly at: string }): VNode => (
  <time dateTime={at} title={at}>
    {DATE_AND_TIME.format(new Date(at))}
  </time>
);

export const Issues = ({ issues, tone }: { readonly issues: ReadonlyArray<Issue>; readonly tone: Tone }): VNode => (
  <>
    {issues.map(({ code, message, hint }) => (
      <div key={message} class={`notice ${tone}`}>
        <p>
          <span class="quiet">{code}</span> <Prose text={message} />
        </p>
        {hint && (
          <p class="quiet">
            <Prose text={hint} />
          </p>
        )}
      </div>
    ))}
  </>
);

const COPIED_MS = 1500;

/** The page acts on nothing. It hands over the command that does. */
export function Command({ line }: { readonly line: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = (): Promise<void> => navigator.clipboard.writeText(line).then(() => setCopied(true));
  return (
    <span class="command">
      <code>{line.split(/( )/).map((word, at) => (at % 2 ? word : <span key={at}>{word}</span>))}</code>
      <button type="button" aria-label={`${isCopied ? 'Copied' : 'Copy'} ${line}`} onClick={copy}>
        {isCopied ? 'Copied' : 'Copy'}
      </button>
    </span>
  );
}
