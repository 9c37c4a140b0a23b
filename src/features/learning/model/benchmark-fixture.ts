import { entry, NOW_MS, PROJECT, type Suite } from './benchmark.ts';
import type { SearchEntry } from './entry.ts';

const MEMORIES = {
  migrations: 'Run database migrations with the staging flag before deploying',
  pnpm: 'Install dependencies with pnpm, never npm',
  commits: 'Commit messages are in the imperative mood and have no emoji',
  money: 'Store money amounts as integer cents, never as floats',
  utc: 'Timestamps are kept in UTC and converted to the local time zone only for display',
  logs: 'Never log email addresses or other personal data',
  flaky: 'The checkout browser test is flaky unless the payment sandbox is started first',
  release: 'A release needs a changelog entry and a signed tag',
  colours: 'Button colours come from the design tokens, not from hex values',
  pagination: 'API endpoints paginate with cursors, not offsets',
  webhooks: 'Webhook deliveries are retried five times with exponential backoff',
  docker: 'The Docker image is based on Debian slim, because Alpine breaks the native addon',
  flags: 'Feature flags are removed within two weeks of a full rollout',
  translations: 'Text that customers see goes through the translation catalogue',
  cache: 'The Redis cache holds product prices for ten minutes',
  uploads: 'Uploaded images are limited to 5 MB and resized by the thumbnail worker',
  sessions: 'Login sessions expire after thirty minutes without activity',
  reviews: 'Pull requests stay under 400 lines and need one approval',
  cafe: 'The café menu importer expects prices in euros',
  csv: 'parseCsvRow does not handle quoted line breaks; use readRecords for whole files',
  retries: 'max_retry_count is read once at start-up, so changing it needs a restart',
  generated: 'api-client.ts is generated from the OpenAPI spec and must not be edited',
  lock: 'InvoiceScheduler takes an advisory lock, so only one instance may run',
  env: 'Set STORAGE_BUCKET in the environment before starting the worker',
  chinese: '默认使用中文回答',
  orders: '订单表按月分区，查询时必须带上日期范围',
  refunds: '退款接口必须是幂等的',
  rollout: '灰度发布先覆盖百分之五的流量',
  comments: '代码注释一律写英文',
  japanese: '請求書の金額は税込みで表示する',
  korean: '배포 전에 데이터베이스를 백업한다',
};

const skill = (id: string, kind: string, title: string, text: string): SearchEntry =>
  entry(id, text, { kind, title, steps: text.split(/(?<=\.) /).slice(0, 2) });

const SKILLS = [
  skill(
    'accessibility',
    'seed',
    'Accessibility Auditor',
    'Audits pages against WCAG with a screen reader and a keyboard. Checks contrast, focus order, labels and ' +
      'alternative text. Begin with the pages that customers visit most, such as login, search and checkout. Tab ' +
      'through each form and dialog, and note where focus is lost or trapped. Zoom to four hundred percent and look ' +
      'for clipped content. Record each barrier with its severity, a screenshot, the browser and the element. Report ' +
      'patterns before single cases, suggest native controls before custom widgets, and agree on a date for a second ' +
      'audit with the team that owns the design.',
  ),
  skill(
    'performance',
    'seed',
    'Performance Profiler',
    'Finds what makes a service slow by measuring before changing it. Reads flame graphs, query plans and heap ' +
      'snapshots. Reproduce the load on a quiet machine with realistic data, and take a baseline of latency and ' +
      'throughput. Rank the hot paths by their share of the total. Look at the database, the network, the cache and ' +
      'the garbage collector in that order. Alter one variable, measure again, and write down the result even when it ' +
      'disappoints. Finish with a budget that continuous integration enforces, and a dashboard for the team on call.',
  ),
  skill(
    'incident',
    'seed',
    'Incident Commander',
    'Leads the response to a production outage. Restores service first, and writes a blameless postmortem after. ' +
      'Name one person for communication and one for the investigation. Post a status message every half hour, in ' +
      'words that customers understand. Prefer a rollback to a repair under pressure. Keep a timeline of alerts, ' +
      'decisions and commands as they happen. Afterwards, list the contributing causes, give each action an owner and ' +
      'a date, and share the document with the whole company.',
  ),
  skill(
    'snapshots',
    'learned',
    'Refresh snapshots',
    'When a component renders differently on purpose, regenerate its snapshots. Read the diff before committing it.',
  ),
];

const FIXTURE_ENTRIES: Suite['indexes'] = {
  memories: [
    ...Object.entries(MEMORIES).map(([id, text]) => entry(id, text)),
    entry('own-port', 'The dev server listens on port 4310', { project: PROJECT }),
    entry('other-kafka', 'Kafka topics are named after their owning team', { project: 'another' }),
    entry('expired-freeze', 'The warehouse schema is frozen until the stocktake ends', { expiresMs: NOW_MS - 1 }),
  ],
  skills: SKILLS,
  recipes: [],
};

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
  indexes: FIXTURE_ENTRIES,
  cases: [
    ...WANTING.map(([prompt, ...wanted]) => ({ prompt, wanted })),
    ...WANTING_NOTHING.map((prompt) => ({ prompt, wanted: [] })),
  ],
};
