import { arg, flag, type Values } from '../../../../commands/frame/command.ts';
import { parseDuration } from '../../../../core/documents/duration.ts';
import { MemoryKind, MemoryScope } from '../../model/memory/events.ts';
import type { StatementTerms } from '../../operations/memory/add.ts';

export const ONE_MEMORY = { id: arg.required('A memory, or the start of its ID') };

export const STATEMENT_FLAGS = {
  scope: flag.choice(MemoryScope.literals, 'Where it holds (default: this project, or the user outside one)'),
  kind: flag.choice(MemoryKind.literals, 'A preference may be given to any task (default: fact)'),
  expiresIn: flag.parsed('DURATION', 'Stop recalling it after this long, such as 30d', parseDuration),
};

export const termsOf = ({ scope, kind, expiresIn }: Values<typeof STATEMENT_FLAGS>): StatementTerms => ({
  scope,
  kind,
  expires_in_ms: expiresIn,
});
