import type { Contract } from '../spec/contract.ts';
import { bullets, commandItem, inline, page, section } from './markdown.ts';

type Drawn = Pick<Contract, 'requirements' | 'validations'>;

/** The part of a contract that Assay drew up: requirements and plain validations. */
export const contractSections = ({ requirements, validations }: Drawn): ReadonlyArray<string> => [
  section('Requirement IDs', bullets(requirements.map(({ id, text }) => `${id}: ${inline(text)}`))),
  section('Validation IDs', bullets(validations.map(({ id, command }) => commandItem(id, command)))),
];

export const renderContract = (contract: Drawn): string => page('# Contract', ...contractSections(contract));
