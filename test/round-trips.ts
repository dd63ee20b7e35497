import type { Store } from '@lobby-sdk/core';

/**
 * Wraps a store to count what a call waits for. While it measures, requests are held and let go in
 * waves, so those that travel side by side are one round trip however fast the store answers.
 */
export function meteredStore(inner: Store) {
  let held: (() => Promise<unknown>)[] | undefined;
  const send = <Reply>(request: () => Promise<Reply>): Promise<Reply> =>
    held
      ? new Promise((resolve, reject) => held!.push(() => request().then(resolve, reject)))
      : request();
  const store: Store = {
    read: (name, request) => send(() => inner.read(name, request)),
    commit: (name, commit) => send(() => inner.commit(name, commit)),
    select: (name, queries) => send(() => inner.select(name, queries)),
    write: (name, write) => send(() => inner.write(name, write)),
    list: (prefix, cursor) => send(() => inner.list(prefix, cursor)),
    watch: (name, listener) => inner.watch(name, listener),
    close: () => inner.close(),
  };

  async function measure(call: () => Promise<unknown>) {
    const cost = { roundTrips: 0, requests: 0 };
    const waiting = (held = [] as (() => Promise<unknown>)[]);
    let isDone = false;
    const result = call().finally(() => (isDone = true));
    result.catch(() => {});
    while (!isDone) {
      await new Promise((resolve) => setImmediate(resolve));
      if (isDone || waiting.length === 0) continue;
      cost.roundTrips++;
      cost.requests += waiting.length;
      await Promise.all(waiting.splice(0).map((request) => request()));
    }
    held = undefined;
    await Promise.all(waiting.map((request) => request()));
    await result;
    return cost;
  }
  return { store, measure };
}
