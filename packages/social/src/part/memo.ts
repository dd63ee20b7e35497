import type { TableIndex } from '@lobby-sdk/core';

/** An index that keeps one value worked out from a whole table, until the table next changes. */
export class Memo<Record, Value> implements TableIndex<Record> {
  private value: Value | undefined;

  update(): void {
    this.value = undefined;
  }

  get(compute: () => Value): Value {
    return (this.value ??= compute());
  }
}
