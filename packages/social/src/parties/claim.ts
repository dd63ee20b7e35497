import type { Store } from '@lobby-sdk/core';
import { invalidOption, quote } from '@lobby-sdk/core/internal';
import type { Backend } from 'lobby-sdk';

/** By store and namespace, the name of the lobby whose parties are kept there. */
const claims = new WeakMap<Store, Map<string, string | undefined>>();

/**
 * Refuses parties that took their store from a lobby, if another lobby's are already in that place. A
 * party's ticket is in one lobby, and the other's process could never cancel it.
 */
export function claimParties({ name, store }: Backend, namespace: string): void {
  if (!store) return;
  const owners = claims.get(store) ?? new Map<string, string | undefined>();
  if (!owners.has(namespace)) claims.set(store, owners.set(namespace, name));
  if (owners.get(namespace) === name) return;
  throw invalidOption(
    'createParties options.namespace',
    `The lobbies ${quote(owners.get(namespace) ?? '')} and ${quote(name ?? '')} would share their parties. Give each its own namespace`,
  );
}
