import { plain } from '../../core/plain.ts';

/** JSON that is as safe to show as plain text, and loses nothing: what `plain` would remove is escaped instead. */
export const plainJson = (value: object): string =>
  JSON.stringify(value, null, 2).replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (control) => plain(control) || `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
