import type { Answer, Item, Query, Selection, Write, WriteResult } from 'lobby-sdk';
import type pg from 'pg';
import { hash, NOW } from './sql.js';

const PAGE_ITEMS = 2000;
/** An index entry has a limit on its size, so equal scores are ordered by only so much of the key. */
const ORDERED_KEY_LENGTH = 300;

export const COLLECTION_SCHEMA = `
  CREATE TABLE IF NOT EXISTS lobby_items (
    part text, id text, tab text NOT NULL, score float8, tie text COLLATE "C" NOT NULL,
    version text NOT NULL, entry text NOT NULL, PRIMARY KEY (part, id));
  CREATE INDEX IF NOT EXISTS lobby_items_order ON lobby_items (part, tab, score, tie, id) WHERE score IS NOT NULL`;

const ITEM = 'json_build_array(entry, version, score, id)';
type Row = [entry: string, version: string, score: number | null, id: string];

const APPLY = `
  WITH deleted AS (DELETE FROM lobby_items WHERE part = $1 AND id = ANY ($2))
  INSERT INTO lobby_items (part, version, id, tab, score, tie, entry)
  SELECT $1, $3, * FROM unnest($4::text[], $5::text[], $6::float8[], $7::text[], $8::text[])
  ON CONFLICT (part, id) DO UPDATE SET score = excluded.score, version = $3, entry = excluded.entry`;

/** One query as an SQL expression. `bind` adds a parameter, and gives its name. */
function expressionOf(query: Query, bind: (value: unknown) => string): string {
  const from = 'FROM lobby_items WHERE part = $1';
  if (query.kind === 'all')
    return `ARRAY(SELECT ${ITEM} ${from} AND id > ${bind(query.cursor ?? '')} ORDER BY id LIMIT ${PAGE_ITEMS})`;
  const { table } = query;
  if (query.kind === 'keys')
    return `ARRAY(SELECT ${ITEM} ${from} AND id = ANY (${bind(query.keys.map((key) => hash(table, key)))}))`;
  if (query.kind === 'position') {
    const before = `SELECT count(*) ${from} AND tab = it.tab AND score IS NOT NULL AND (score, tie, id) < (it.score, it.tie, it.id)`;
    return `(SELECT (${before}) FROM lobby_items it WHERE part = $1 AND id = ${bind(hash(table, query.key))} AND score IS NOT NULL)`;
  }
  const range = `${from} AND tab = ${bind(hash(table))} AND score BETWEEN ${bind(query.min ?? -Infinity)} AND ${bind(query.max ?? Infinity)}`;
  if (query.kind === 'count') return `(SELECT count(*) ${range})`;
  const order = ['score', 'tie', 'id'].map((column) => (query.reverse ? `${column} DESC` : column));
  return `ARRAY(SELECT ${ITEM} ${range} ORDER BY ${order.join()} OFFSET ${bind(query.offset ?? 0)} LIMIT ${bind(query.limit)})`;
}

/** All queries are one statement, and so one snapshot. */
export async function select(
  db: pg.Pool | pg.PoolClient,
  part: string,
  queries: readonly Query[],
): Promise<Selection> {
  const values: unknown[] = [part];
  const expressions = queries.map(
    (query) => `to_json(${expressionOf(query, (value) => `$${values.push(value)}`)})`,
  );
  const sql = `SELECT $1::text, ARRAY[${expressions.join()}]::json[] AS answers, ${NOW} AS time`;
  const reply = (await db.query<{ answers: (Row[] | number | null)[]; time: number }>(sql, values))
    .rows[0]!;
  const answers = reply.answers.map((rows, at): Answer => {
    if (!Array.isArray(rows)) return { count: rows ?? undefined };
    const items = rows.map(([entry, version, score]): Item => ({
      ...JSON.parse(entry),
      version,
      score: score ?? undefined,
    }));
    const hasMore = queries[at]!.kind === 'all' && rows.length === PAGE_ITEMS;
    return { items, cursor: hasMore ? rows.at(-1)![3] : undefined };
  });
  return { answers, time: reply.time };
}

/** Call it in a transaction that holds the collection's lock. */
export async function write(
  db: pg.PoolClient,
  part: string,
  { id, expect, changes }: Write,
): Promise<WriteResult> {
  const found = await db.query<{ id: string; version: string }>(
    'SELECT id, version FROM lobby_items WHERE part = $1 AND id = ANY ($2)',
    [part, expect.map(({ table, key }) => hash(table, key))],
  );
  const versions = new Map(found.rows.map((row) => [row.id, row.version]));
  if (expect.some(({ table, key, version }) => versions.get(hash(table, key)) !== version))
    return { written: false };

  const scores: number[] = [];
  let unapplied: Write['changes'][number][] = [];
  for (const change of changes) {
    if (change.append === undefined) {
      unapplied.push(change);
      continue;
    }
    // An append follows the changes before it, so those are applied first.
    await apply(db, part, id, unapplied);
    const { answers } = await select(db, part, [
      { kind: 'range', table: change.table, reverse: true, limit: 1 },
    ]);
    scores.push((answers[0]!.items![0]?.score ?? 0) + change.append);
    unapplied = [{ ...change, score: scores.at(-1) }];
  }
  await apply(db, part, id, unapplied);
  return { written: true, scores };
}

async function apply(
  db: pg.PoolClient,
  part: string,
  version: string,
  changes: Write['changes'],
): Promise<void> {
  if (changes.length === 0) return;
  const puts = changes.filter(({ value }) => value !== undefined);
  await db.query(APPLY, [
    part,
    changes.filter(({ value }) => value === undefined).map(({ table, key }) => hash(table, key)),
    version,
    puts.map(({ table, key }) => hash(table, key)),
    puts.map(({ table }) => hash(table)),
    puts.map(({ score }) => score ?? null),
    puts.map(({ key }) => JSON.stringify([...key].slice(0, ORDERED_KEY_LENGTH).join(''))),
    puts.map(({ table, key, value }) => JSON.stringify({ table, key, value })),
  ]);
}
