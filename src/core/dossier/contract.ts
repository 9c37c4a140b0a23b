import type { Contract } from '../spec/contract.ts';
import { bullets, code, fenced, inline, page, section } from './markdown.ts';

const commandText = (command: string): string =>
  /\s\s|[\n\t]/.test(command) ? `\n${fenced(command, 'sh').replace(/^/gm, '  ')}` : ` ${code(command)}`;

/** `Contract.md` for a contract that Assay drew up: requirements and plain validations. */
export const renderContract = ({ requirements, validations }: Contract): string =>
  page(
    '# Contract',
    section('Requirement IDs', bullets(requirements.map(({ id, text }) => `${id}: ${inline(text)}`))),
    section('Validation IDs', bullets(validations.map(({ id, command }) => `${id}:${commandText(command)}`))),
  );
