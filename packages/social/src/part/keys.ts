import type { RecordReader, Table } from '@lobby-sdk/core';

export function keysOf<T>(records: RecordReader, table: Table<T>): string[] {
  return Array.from(records.entries(table), ([key]) => key);
}
