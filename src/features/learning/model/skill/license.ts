import { onOneLine } from './check.ts';

export const isLicenseFile = (name: string): boolean => /^(?:(?:un)?licen[cs]e|copying)(?:\.(?:md|txt))?$/i.test(name);

/** By wording that only that licence has. The BSD and GNU texts quote their relatives, so the order matters. */
const LICENSES: ReadonlyArray<readonly [spdx: string, wording: RegExp]> = [
  ['MIT', /permission is hereby granted, free of charge, .* the above copyright notice and this permission notice/],
  ['Apache-2.0', /apache license,? version 2\.0/],
  ['MPL-2.0', /^\W*mozilla public license,? version 2\.0/],
  ['AGPL-3.0', /^\W*gnu affero general public license version 3/],
  ['LGPL-3.0', /^\W*gnu lesser general public license version 3/],
  ['GPL-3.0', /^\W*gnu general public license version 3/],
  ['GPL-2.0', /^\W*gnu general public license version 2/],
  ['BSD-3-Clause', /redistribution and use in source and binary forms.* neither the name/],
  ['BSD-2-Clause', /redistribution and use in source and binary forms.* redistributions in binary form/],
  ['ISC', /permission to use, copy, modify, and(?:\/or)? distribute this software for any purpose with or without/],
  ['CC0-1.0', /cc0 1\.0 universal/],
  ['Unlicense', /this is free and unencumbered software released into the public domain/],
];

const OPENING_CHARS = 4000;

/** An SPDX identifier, or else the name of the file to read. */
export function licenseIn(path: string, text: string): string {
  const opening = onOneLine(text.slice(0, OPENING_CHARS)).toLowerCase();
  return LICENSES.find(([, wording]) => wording.test(opening))?.[0] ?? `see ${path}`;
}
