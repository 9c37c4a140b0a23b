import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** The system's choice holds until this is pressed. */
export function ThemeSwitch(): VNode {
  const [chosen, choose] = useState<'light' | 'dark' | null>(null);
  const isDark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  useEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
  }, [chosen]);
  return (
    <button type="button" aria-pressed={isDark} onClick={() => choose(isDark ? 'light' : 'dark')}>
      Dark
    </button>
  );
}
