const time = (ms) => `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;

export const holds = ({ figure, limit }) => figure <= limit;

const cellsOf = (row) => [
  row.name,
  row.figure.toFixed(row.baseline ? 2 : 0) + row.unit,
  row.limit + row.unit,
  row.baseline ? time(row.ms) : '',
  row.baseline ? `${row.baseline.name}: ${time(row.baseline.ms)}` : '',
  holds(row) ? 'yes' : 'NO',
];

export function tableOf(rows) {
  const [head, ...body] = [['Work', 'Figure', 'At most', 'Time', 'Baseline', 'Holds'], ...rows.map(cellsOf)];
  const widths = head.map((_, at) => Math.max(...[head, ...body].map((cells) => cells[at].length)));
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...body].map(line).join('\n');
}
