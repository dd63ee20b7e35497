import { memoryStore } from '@lobby-sdk/adapters-memory';
import type { CommitResult, Head, Store } from '@lobby-sdk/core';

const COMMITTED = Promise.resolve<CommitResult>(Object.freeze({ committed: true }));

/**
 * The store of a lobby that was given none. Nobody else can open its one partition, so the replica
 * never falls behind and is never loaded again. A second copy of the records, or a log, would go unread.
 */
export function unsharedStore(): Store {
  let head: Head | undefined;
  return {
    ...memoryStore(),
    read: async () => ({ head }),
    commit(_partition, commit) {
      head = commit.drop ? undefined : commit.head;
      return COMMITTED;
    },
    watch: () => () => {},
  };
}
