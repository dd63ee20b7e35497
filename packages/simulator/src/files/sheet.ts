import { readFile } from 'node:fs/promises';
import { messageOf, quote } from '@lobby-sdk/core/internal';
import Papa from 'papaparse';
import { invalidFile } from './invalid-file.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header may be. */
const TITLE_ROWS = 30;
const MAX_COLUMNS = 1000;
/** How databases and spreadsheets export an empty cell. "NA" is not here: it is also a region. */
const NOTHING = /^(null|\\N|#?n\/a|nan|none|nil|undefined|-)$/i;

/** One column's values, row by row. An empty cell is `undefined`. */
export interface Column {
  /** As the file spells it. */
  readonly name: string;
  readonly cells: unknown[];
}

/** What a kind of file must hold. */
export interface Layout {
  /** Whether these column keys are enough. */
  accepts(has: (names: readonly string[]) => boolean): boolean;
  /** The columns that are needed, for a message. */
  readonly needs: string;
}

/** A column's name without letter case, spaces or punctuation. */
const keyOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A CSV or JSON Lines file as named columns, which remembers the line of each row. */
export class Sheet {
  readonly columns = new Map<string, Column>();
  readonly lines: number[] = [];
  /** Absent for JSON. */
  delimiter: string | undefined;

  private constructor(readonly path: string) {}

  static async read(path: string, layout: Layout): Promise<Sheet> {
    const sheet = new Sheet(path);
    const text = (await sheet.decode()).replace(/\r\n?/g, '\n');
    if (/^\s*\[\s*\{/.test(text))
      sheet.fail(undefined, 'It is one JSON array. Write one object a line, as `jq -c ".[]"` does');
    if (/^\s*\{/.test(text)) sheet.readJsonLines(text);
    else sheet.readCsv(text, layout);
    if (!layout.accepts((names) => sheet.column(names) !== undefined)) {
      const found = [...sheet.columns.values()].slice(0, 20).map(({ name }) => quote(name));
      sheet.fail(undefined, `It needs ${layout.needs}, and has ${found.join(', ')}`);
    }
    if (sheet.lines.length === 0) sheet.fail(undefined, 'It has no rows below its header');
    return sheet;
  }

  /** The column with the first of these keys that the file has. */
  column(keys: readonly string[]): Column | undefined {
    return this.columns.get(keys.find((key) => this.columns.has(key)) ?? '');
  }

  /** The same for a column that may have gaps, in which `NULL` and its like are empty cells. */
  optional(keys: readonly string[]): Column | undefined {
    const column = this.column(keys);
    if (!column) return undefined;
    const isNothing = (cell: unknown): boolean => typeof cell === 'string' && NOTHING.test(cell);
    return { ...column, cells: column.cells.map((cell) => (isNothing(cell) ? undefined : cell)) };
  }

  text(column: Column | undefined, row: number): string | undefined {
    const cell = column?.cells[row];
    if (typeof cell === 'object') this.failAt(column!, row, 'is not text');
    return cell === undefined ? undefined : String(cell);
  }

  /** The value, unless its cell was empty. */
  required<Value>(value: Value | undefined, column: Column, row: number): Value {
    if (value === 'NULL' || value === '\\N')
      this.failAt(column, row, 'stands for an empty cell. Fill it in, or delete the row');
    return (
      value ??
      this.fail(this.lines[row], `It has no ${quote(column.name)}. Fill it in, or delete the row`)
    );
  }

  failAt(column: Column, row: number, problem: string): never {
    const cell = column.cells[row];
    const shown = quote(typeof cell === 'string' ? cell : JSON.stringify(cell));
    this.fail(this.lines[row], `${shown} in the column ${quote(column.name)} ${problem}`);
  }

  fail(line: number | undefined, problem: string): never {
    const place = line === undefined ? this.path : `${this.path}, line ${line}`;
    throw invalidFile(`${place}: ${problem}.`, { details: { line } });
  }

  private async decode(): Promise<string> {
    const bytes = await readFile(this.path).catch((cause: unknown) =>
      this.fail(undefined, `It cannot be read (${messageOf(cause)})`),
    );
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch (cause) {
      this.fail(undefined, `${messageOf(cause)}. Save it as CSV or JSON Lines in UTF-8`);
    }
  }

  private readJsonLines(text: string): void {
    for (const [index, line] of text.split('\n').entries()) {
      if (line.trim() === '') continue;
      let record: unknown;
      try {
        record = JSON.parse(line);
      } catch (cause) {
        this.fail(index + 1, `It is not JSON (${messageOf(cause)}). Write one whole object a line`);
      }
      if (typeof record !== 'object' || record === null)
        this.fail(index + 1, 'It is not an object');
      const row = this.lines.push(index + 1) - 1;
      for (const [name, value] of Object.entries(record)) {
        const column = this.columns.get(keyOf(name)) ?? this.addColumn(name, index + 1);
        column.cells[row] = value === null || value === '' ? undefined : value;
      }
    }
  }

  private readCsv(text: string, layout: Layout): void {
    const { delimiter, headerAt } = this.findHeader(text, layout);
    this.delimiter = delimiter;
    const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' });
    const header = data[headerAt]!.map((name) => name.trim());
    let columns: (Column | undefined)[] = [];
    let nextLine = 1;
    for (const [index, raw] of data.entries()) {
      const line = nextLine++;
      for (const cell of raw) if (cell.includes('\n')) nextLine += cell.split('\n').length - 1;
      if (index === errors[0]?.row) this.fail(line, `${errors[0].message}. Check its quotes`);
      if (index === headerAt)
        columns = header.map((name) => (keyOf(name) ? this.addColumn(name, line) : undefined));
      const cells = raw.map((cell) => cell.trim());
      // Files that were joined end to end repeat their header.
      const isHeader = header.every((name, at) => name === cells[at]);
      if (index <= headerAt || isHeader || cells.every((cell) => cell === '')) continue;
      if (cells.findLastIndex((cell) => cell !== '') >= header.length) {
        const remedy = `Put quotes around any value that holds ${quote(delimiter)}`;
        this.fail(
          line,
          `It has ${cells.length} values, and the header has ${header.length}. ${remedy}`,
        );
      }
      this.lines.push(line);
      columns.forEach((column, at) => column?.cells.push(cells[at] || undefined));
    }
  }

  // The header is the row that names the needed columns. Finding it also decides the delimiter.
  private findHeader(text: string, layout: Layout): { delimiter: string; headerAt: number } {
    const top = text.slice(0, 1 << 17);
    for (const delimiter of DELIMITERS) {
      const { data } = Papa.parse<string[]>(top, { delimiter, newline: '\n', preview: TITLE_ROWS });
      const headerAt = data
        .map((row) => row.map(keyOf))
        .findIndex((keys) => layout.accepts((names) => names.some((name) => keys.includes(name))));
      if (headerAt >= 0) return { delimiter, headerAt };
    }
    const first = quote(top.trim().split('\n', 1)[0]!);
    this.fail(undefined, `It needs a header row with ${layout.needs}, and begins with ${first}`);
  }

  private addColumn(name: string, line: number): Column {
    if (this.columns.has(keyOf(name)))
      this.fail(line, `Two columns are called ${quote(name)}. Rename one`);
    if (this.columns.size >= MAX_COLUMNS) this.fail(line, `It has over ${MAX_COLUMNS} columns`);
    const column = { name, cells: [] };
    this.columns.set(keyOf(name), column);
    return column;
  }
}
