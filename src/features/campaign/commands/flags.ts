import * as Either from 'effect/Either';
import { type Flag, flag } from '../../../commands/frame/command.ts';

export const NAME_FLAG = flag.text('NAME', 'The campaign (default: the one that is open)');

export const FEATURE_FLAG = flag.text('ID', 'The feature (default: the one in progress)');

export const FILES_FLAG: Flag<ReadonlyArray<string>> = {
  ...flag.repeated('PATHS', "Changed files, from the project's root, with commas between"),
  read: (words) => Either.right(words.flatMap((word) => word.split(',').flatMap((path) => path.trim() || []))),
};
