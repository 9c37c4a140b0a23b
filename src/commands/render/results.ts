import type { Totals } from '../../core/census/census.ts';
import { formatDuration } from '../../core/documents/duration.ts';
import { describeResult } from '../../core/dossier/review.ts';
import { oneLine } from '../../core/text.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import type { Paint } from './status.ts';
import { columns } from './table.ts';

const RESULT_CHARS = 56;

export const paintResult = (paint: Paint, result: ValidationResult | null, text = describeResult(result)): string =>
  result ? paint(result.status === 'passed' ? 'green' : 'red', oneLine(text, RESULT_CHARS)) : text;

export const resultTable = (paint: Paint, results: ReadonlyArray<ValidationResult>): string =>
  columns(
    results.map((result) => [
      result.id,
      paintResult(paint, result),
      result.reused ? 'reused' : formatDuration(result.duration_ms),
    ]),
  );

type ResultData = Pick<ValidationResult, 'id' | 'status' | 'detail' | 'reused' | 'flaky' | 'duration_ms'> & {
  readonly tests: Totals | null;
};

export const resultData = ({
  id,
  status,
  detail,
  reused,
  flaky,
  duration_ms,
  census,
}: ValidationResult): ResultData => ({
  id,
  status,
  detail,
  reused,
  flaky,
  duration_ms,
  tests: census?.totals ?? null,
});
