import { FIXTURE_SHELVES } from './fixture-entries.ts';
import type { Suite } from './suite.ts';

// A model wrote these prompts and their labels, by what would help the agent, whether or not search can find it.

const WANTING: ReadonlyArray<readonly [prompt: string, ...wanted: string[]]> = [
  ['Add a database migration and deploy it', 'migrations'],
  ['How do I run the migrations?', 'migrations'],
  ['Install lodash as a dependency', 'pnpm'],
  ['Write a commit message for these changes', 'commits'],
  ['Add a column for the discount amount, and store it like the other money fields', 'money'],
  ['The timestamps in the report show the wrong time zone', 'utc'],
  ['Log the email of whoever requests a password reset', 'logs'],
  ['Why is the checkout test flaky?', 'flaky'],
  ['Cut a release', 'release'],
  ['Change the colour of the submit button to green', 'colours'],
  ['Add pagination to the customers endpoint', 'pagination'],
  ['How often do we retry a failed webhook?', 'webhooks'],
  ['Switch the Dockerfile to Alpine to make the image smaller', 'docker'],
  ['Put the new editor behind a feature flag', 'flags'],
  ['Customers see stale prices after we change a product', 'cache'],
  ['Let people upload a profile image', 'uploads'],
  ['Users complain that their sessions expire too quickly', 'sessions'],
  ['Open a pull request for this branch', 'reviews'],
  ['Fix the cafe importer', 'cafe'],
  ['Which port does the dev server use?', 'own-port'],
  ['Add a welcome banner, and make sure that it can be translated', 'translations'],

  // Said in other words than the entry's.
  ['People keep getting signed out', 'sessions'],
  ['The totals are off by a penny after rounding', 'money'],
  ['The site is down, what do we do?', 'incident'],

  ['parseCsvRow drops the last field of this export', 'csv'],
  ['Where do we parse a CSV row?', 'csv'],
  ['I raised max_retry_count and nothing happened', 'retries'],
  ['Make maxRetryCount configurable per tenant', 'retries'],
  ['Add a timeout option in src/lib/api-client.ts', 'generated'],
  ['Can we run two copies of InvoiceScheduler?', 'lock'],
  ['The worker crashes with STORAGE_BUCKET is undefined', 'env'],

  ['请用中文回答这个问题', 'chinese'],
  ['写一个查询订单的接口', 'orders'],
  ['给退款接口加上重试', 'refunds'],
  ['这次灰度发布怎么安排？', 'rollout'],
  ['给这个函数加注释', 'comments'],
  ['請求書に金額を追加してください', 'japanese'],
  ['데이터베이스 백업은 언제 하나요?', 'korean'],

  ['Audit the signup form for accessibility', 'accessibility'],
  ['Search has become slow. Profile it and find the bottleneck', 'performance'],
  ['Draft the postmortem for the production outage', 'incident'],
  ['The header snapshots are out of date after my redesign', 'snapshots'],

  [
    'We are adding gift wrapping. Shoppers tick a box in the basket, choose one of three papers and may type a note ' +
      'of up to 200 characters. Packers need to see the choice on the picking slip. It will need a database ' +
      'migration for the two new columns. Keep the basket layout as it is on narrow screens, and leave the ' +
      'recommendations carousel alone.',
    'migrations',
  ],
  [
    'A few things from the planning meeting:\n- rename the Archive tab to History\n- the avatar menu overlaps the ' +
      'sidebar on tablets\n- partners say that webhook deliveries arrive twice\n- drop the unused chart library\n' +
      '- finally, prepare the release',
    'webhooks',
    'release',
  ],
];

const WANTING_NOTHING = [
  'Fix the bug',
  'Add a test for this function',
  'Update the file and run it again',
  'Can you make this better?',
  'Thanks, that works',
  'Refactor this code so that it is easier to read',
  'What does this error mean?',
  'Remove the old code and check that the build still works',
  'What is the capital of Portugal?',
  'Write a haiku about autumn rain',
  'Explain how a red-black tree stays balanced',
  'Implement binary search over a sorted array',
  'Convert this class component to hooks',
  'Rename getUserName to displayName',
  'Why does format_duration return None for zero?',
  'Split tree-walker.ts into two modules',
  'Reverse a linked list without extra memory',
  'Sort the imports alphabetically',
  // Each shares a word with an entry, by chance.
  'Draw the flag of Brazil as an SVG with a green field',
  'Port this Perl script to Python and keep its comments',
  'Release the mutex before the callback is invoked',
  'Plot the histogram with a log scale on the vertical axis',
  'Explain what an HTML tag is to a beginner',
  'Write a bash loop that counts down from ten',
  'Center the dialog vertically',
  // What would answer these is another project's, or has expired.
  'Create a Kafka topic for shipments',
  'Is the warehouse schema frozen?',
  '帮我修复这个问题',
  '今天天气怎么样？',
  '解释一下快速排序的原理',
  '把这个文件里的代码重构一下',
  '写一首关于秋天的诗',
  'この関数をもっと短くしてください',
  'The parser for our puzzle game accepts a grid of letters and a list of words. It should find every word along ' +
    'rows, columns and diagonals, in both directions. At the moment it misses words that end on the last column. ' +
    'Please find the cause, add a case that shows it, and keep the public signature as it is.',
];

export const FIXTURE: Suite = {
  name: 'fixture',
  labels: 'model-labelled',
  shelves: FIXTURE_SHELVES,
  cases: [
    ...WANTING.map(([prompt, ...wanted]) => ({ prompt, wanted })),
    ...WANTING_NOTHING.map((prompt) => ({ prompt, wanted: [] })),
  ],
};
