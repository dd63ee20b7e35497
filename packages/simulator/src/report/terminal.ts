import Table from 'cli-table3';
import { digestOf } from './digest.js';
import type { Findings } from './findings.js';

// Names come from users' files, and must not steer the terminal.
const printable = (text: string): string => text.replace(/\p{Cc}/gu, '\uFFFD');

/** The summary that `lobby-sim` prints, as plain text. */
export function textReport(findings: Findings): string {
  const { sentences, tables } = digestOf(findings);
  const drawn = tables.map((rows) => {
    const [head, ...body] = rows.map((row) => row.map(printable));
    const colAligns = head!.map((_, column) => (column === 0 ? 'left' : 'right'));
    const table = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
    for (const row of body) table.push(row);
    return table.toString();
  });
  return [...sentences, ...drawn].join('\n');
}
