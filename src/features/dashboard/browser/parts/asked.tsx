import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Answer, Query, Topic } from '../../model/api.ts';
import { useOutcome } from '../source.ts';
import { Issues } from './words.tsx';

interface Props<T extends Topic> {
  readonly topic: T;
  readonly query: Query<T>;
  readonly children: (answer: Answer<T>) => ComponentChildren;
}

/** Shows an answer once it is there, with its warnings, or else why there is none. */
export function Asked<T extends Topic>({ topic, query, children }: Props<T>): VNode {
  const outcome = useOutcome(topic, query);
  // A beat that brings nothing new draws nothing.
  return useMemo(() => {
    if (!outcome) return <p class="quiet loading">Loading…</p>;
    if (!outcome.ok) return <Issues issues={outcome.issues} tone="bad" />;
    return (
      <>
        <Issues issues={outcome.warnings ?? []} tone="wary" />
        {children(outcome)}
      </>
    );
  }, [outcome, children]);
}
