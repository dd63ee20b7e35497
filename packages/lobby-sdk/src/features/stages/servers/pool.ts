import type { Job, Table } from '@lobby-sdk/core';
import type { PluginContext } from '../../../index.js';
import type { NoShowPolicy } from './api.js';
import type { PoolSettings } from './options.js';
import type { FreeServers, Handoff, HandoffIndex, Release, ServerRecord } from './records.js';

/** What every command of one lobby's pool works with. */
export interface Pool {
  readonly settings: PoolSettings;
  readonly context: PluginContext;
  readonly policies: ReadonlyMap<string, NoShowPolicy>;
  readonly servers: Table<ServerRecord, FreeServers>;
  /** By server id, the draining servers that fell silent. One that comes back goes on draining. */
  readonly drained: Table<{ readonly bootId: string; readonly at: number }>;
  /** By match id. */
  readonly handoffs: Table<Handoff, HandoffIndex>;
  readonly allocations: Job<null>;
  readonly releases: Job<Release>;
}
