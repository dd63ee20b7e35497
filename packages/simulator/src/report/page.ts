import { digestOf } from './digest.js';
import type { Findings } from './findings.js';

const SKELETON = `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Lobby simulation</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: white; max-width: 1120px; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.05rem; margin: 0; }
p { overflow-wrap: anywhere; }
section p { color: #566070; margin: 0.1rem 0 0.5rem; }
figure { margin: 0; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 480px), 1fr)); gap: 2rem; margin: 2rem 0; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.7rem; border-bottom: 1px solid #dde2e9; text-align: right; }
td { min-width: 4.5em; }
th:first-child { text-align: left; padding-left: 0; white-space: nowrap; }
th[scope=row] { font-weight: normal; }
</style></head><body><h1>Lobby simulation</h1></body></html>`;

interface Node {
  textContent: string;
  appendChild(child: unknown): Node;
  setAttribute(name: string, value: string): void;
}

/** One HTML page with the findings' tables and plots. It has no script, and loads nothing. */
export async function htmlReport(findings: Findings): Promise<string> {
  // These take longer to load than a small run takes.
  const [{ parseHTML }, { chartsOf, draw }] = await Promise.all([
    import('linkedom'),
    import('./charts.js'),
  ]);
  const { document } = parseHTML(SKELETON);

  function add(
    parent: Node,
    tag: string,
    text = '',
    attributes: Record<string, string> = {},
  ): Node {
    const node = parent.appendChild(document.createElement(tag));
    node.textContent = text;
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  }
  function addTable(parent: Node, rows: string[][]): void {
    const table = add(add(parent, 'div', '', { class: 'scroll' }), 'table');
    rows.forEach((cells, row) => {
      const line = add(table, 'tr');
      cells.forEach((cell, column) => {
        if (row > 0 && column > 0) add(line, 'td', cell);
        else add(line, 'th', cell, { scope: row === 0 ? 'col' : 'row' });
      });
    });
  }

  const { sentences, tables } = digestOf(findings);
  for (const sentence of sentences) add(document.body, 'p', sentence);
  addTable(document.body, tables[0]!);
  const plots = add(document.body, 'div', '', { class: 'grid' });
  for (const chart of chartsOf(findings)) {
    const section = add(plots, 'section');
    add(section, 'h2', chart.heading);
    add(section, 'p', chart.caption);
    section.appendChild(draw(chart, document));
  }
  const details = add(document.body, 'div', '', { class: 'grid' });
  for (const table of tables.slice(1)) addTable(details, table);
  return document.toString();
}
