import { tables, type SearchMemory } from '../../model/tables.js';
import type { LobbyTable } from '../../model/transaction.js';

/** Games name their pools freely, so what is remembered of one must not stay for ever. */
const KEPT_MS = 86_400_000;

export const searchMemoryTable: LobbyTable<SearchMemory> = {
  ...tables.searchMemory,
  deadline: {
    dueAt: ({ at }) => at + KEPT_MS,
    onDue: (tx, _memory, key) => tx.delete(tables.searchMemory, key),
  },
};
