import * as Either from 'effect/Either';
import { readLines } from './markdown/lines.ts';
import { sectionsOf } from './markdown/sections.ts';
import type { Parsed, Source } from './source.ts';
import { isOurs, SECTIONS, type SectionName } from './workflow.ts';

/** A workflow with list items added at the end of a section, which is made if need be. No other line changes. */
export function withItems(source: Source, name: SectionName, items: ReadonlyArray<string>): Parsed<Source> {
  if (!items.length) return Either.right(source);
  return Either.map(readLines(source), (content) => {
    const lineEnd = source.text.includes('\r\n') ? '\r\n' : '\n';
    const lines = (source.text.trim() ? source.text : '# Workflow\n').split(/(?<=\n)/);
    const sections = sectionsOf(content, SECTIONS);
    const at = sections.findLastIndex((section) => section.name === name && isOurs(section));
    const next = at < 0 ? undefined : sections[at + 1]?.heading?.line;
    const end = lines.slice(0, next && next - 1).findLastIndex((line) => line.trim()) + 1;
    const last = lines[end - 1] ?? '';
    const continuesList = /^\s*[-*+] /.test(last);
    const lead = at < 0 ? ['', `## ${SECTIONS[name].titles[0]}`, ''] : continuesList ? [] : [''];
    const added = [...(last.endsWith('\n') ? [] : ['']), ...lead, ...items, ''].join('\n').replaceAll('\n', lineEnd);
    return { ...source, text: lines.toSpliced(end, 0, added).join('') };
  });
}
