/** The whole number in `500000`, `500,000`, `500k` or `1.5M`. `500.000` could mean two things, and so is none. */
export function parseCount(text: string): number | null {
  const written = text.trim().toLowerCase();
  if (/^(\d{1,15}|\d{1,3}([,_'\s]\d{3}){1,4})$/.test(written)) return Number(written.replace(/\D/g, ''));
  const [, amount, unit] = /^(\d{1,9}(?:\.\d{1,2})?)\s?([km])$/.exec(written) ?? [];
  return amount ? Math.round(Number(amount) * (unit === 'k' ? 1e3 : 1e6)) : null;
}
