/** Whether `await` would wait for it. Query builders and other realms' promises are not `Promise`s. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';
}
