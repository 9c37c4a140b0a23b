import * as Arr from 'effect/Array';
import type { VNode } from 'preact';
import { some } from '../../../core/text.ts';
import type { WorkFigures as DayFigures } from '../../governance/model/metrics.ts';
import { figureRows, percent } from '../../governance/model/reviews.ts';
import type { ApiAnswer } from '../model/api.ts';
import { Figures, Table } from './parts.tsx';

const DAY_MS = 86_400_000;
const SPAN_DAYS = { least: 14, most: 60 };

type Days = ApiAnswer<'metrics'>['days'];

interface Series {
  readonly name: string;
  readonly figure: keyof DayFigures;
  readonly show: (value: number) => string;
  /** The top of the scale, if that is not the greatest value. */
  readonly top?: number;
}

const number = (value: number): string => value.toLocaleString('en-US', { maximumFractionDigits: 1 });

const SERIES: ReadonlyArray<Series> = [
  { name: 'Works merged', figure: 'works_merged', show: number },
  { name: 'First-pass rate', figure: 'first_pass_rate', show: percent, top: 1 },
  { name: 'Passes to green', figure: 'passes_to_green', show: number },
  { name: 'False claims', figure: 'false_claim_rate', show: percent, top: 1 },
  { name: 'Flaky checks', figure: 'checks_flaky', show: number },
  { name: 'Tokens', figure: 'tokens', show: number },
];

/** Each day up to the last on which something happened, so that a quiet one shows as a gap. */
function calendarOf(days: Days): ReadonlyArray<string> {
  const [firstMs = 0, lastMs = 0] = [days[0], days.at(-1)].map((each) => Date.parse(each?.day ?? ''));
  const span = Math.min(SPAN_DAYS.most, Math.max(SPAN_DAYS.least, (lastMs - firstMs) / DAY_MS + 1));
  return Arr.makeBy(span, (at) => new Date(lastMs - (span - 1 - at) * DAY_MS).toISOString().slice(0, 10));
}

function Plot({ days, name, figure, show, top }: Series & { readonly days: Days }): VNode {
  const calendar = calendarOf(days);
  const values = calendar.map((day) => days.find((each) => each.day === day)?.[figure] ?? null);
  const scale = top ?? Math.max(1, ...values.map((value) => value ?? 0));
  return (
    <figure class="card plot">
      <figcaption>
        {name} <span class="quiet">0 to {show(scale)}</span>
      </figcaption>
      <div class="bars" role="img" aria-label={`${name} by day. The table below has the values.`}>
        {values.map((value, at) => (
          <div key={calendar[at]} title={`${calendar[at]}: ${value === null ? 'nothing' : show(value)}`}>
            {value !== null && <span style={{ height: `${(100 * value) / scale}%` }} />}
          </div>
        ))}
      </div>
      <p class="axis quiet">
        <span>{calendar[0]}</span>
        <span>{calendar.at(-1)}</span>
      </p>
    </figure>
  );
}

const cellOf =
  ({ figure, show }: Series) =>
  (day: DayFigures): string =>
    day[figure] === null ? '–' : show(day[figure]);

export const metricsPage = ({ totals, days, flaky_checks }: ApiAnswer<'metrics'>): VNode => (
  <>
    <Figures rows={figureRows(totals)} />
    {days.length > 0 && (
      <>
        <h2>By day (UTC)</h2>
        <div class="plots">
          {SERIES.map((series) => (
            <Plot key={series.name} days={days} {...series} />
          ))}
        </div>
        <Table
          label="figures by day"
          rows={days.toReversed()}
          keyOf={({ day }) => day}
          columns={{ Day: ({ day }) => day, ...Object.fromEntries(SERIES.map((each) => [each.name, cellOf(each)])) }}
        />
      </>
    )}
    {flaky_checks.length > 0 && (
      <>
        <h2>Flaky checks</h2>
        <Table
          label="flaky checks"
          rows={flaky_checks}
          keyOf={({ id }) => id}
          columns={{ Check: ({ id }) => id, Times: ({ times }) => times, Tests: ({ tests }) => some(tests) }}
        />
      </>
    )}
  </>
);
