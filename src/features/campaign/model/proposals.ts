import type { FeatureSpec, Mode, ReviewPolicy } from './plan.ts';

const LITE_BELOW = 10;
const HEAVY_ABOVE = 30;

export function proposeMode(features: ReadonlyArray<Pick<FeatureSpec, 'status'>>): Mode {
  const size = features.filter(({ status }) => status !== 'skipped').length;
  if (size < LITE_BELOW) return 'lite';
  return size > HEAVY_ABOVE ? 'heavy' : 'standard';
}

/** Where a passing check says least about whether the change is right. */
const RISKS = {
  ui: 'ui|ux|gui|user interfaces?|user flows?|front ?end|modals?|dialogs?|wizards?|onboarding|drag and drop',
  auth: 'auth[nz]?|oauth2?|(?:un)?authenticat\\w+|(?:un)?authori[sz]\\w+|log ?(?:ins?|out)|sign ?(?:in|ups?|out)|sso|jwts?|2fa|mfa|rbac|passwords?|permissions?|credentials?',
  payments: 'payments?|billing|checkout|invoices?|invoicing|refunds?|payouts?|stripe|paypal|credit cards?',
  migrations: 'migrat\\w+|backfills?|schema changes?',
  concurrency:
    'concurren\\w+|parallel(?:ism)?|race conditions?|deadlocks?|mutex(?:es)?|locking|(?:multi ?)?thread(?:ed|ing| safe\\w*)',
  integrations: 'integrations?(?! test)|integrates? with|webhooks?|third party|external (?:apis?|services?)',
};
const RISKY = new RegExp(`(?:^| )(?:${Object.values(RISKS).join('|')})(?: |$)`);

/** The policy for a feature whose plan names none, from its name, description and scope. */
export const proposePolicy = (text: string): ReviewPolicy =>
  RISKY.test(text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ')) ? 'qa' : 'selftest';
