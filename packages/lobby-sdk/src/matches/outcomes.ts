import { defineJob, LobbyError, type Delivery, type Job, type Table } from '@lobby-sdk/core';
import { messageOf, quote } from '@lobby-sdk/core/internal';
import { LAUNCH_HOOK } from '../lobby/hooks.js';
import type { Session } from '../lobby/session.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { Outcome, Plugin } from '../plugins/plugin.js';
import { rosterOf, toMatch, type MatchedRoom } from './match.js';

/** An outcome as it is stored, once for each plugin, until that plugin has dealt with it. */
interface StoredOutcome {
  readonly id: string;
  readonly type: Outcome['type'];
  readonly at: number;
  readonly room: MatchedRoom;
  readonly culprits?: readonly string[];
}

const ABANDONED_KEPT_MS = 7 * 24 * 60 * 60_000;
const DELETED_AT_ONCE = 1000;

const hookOf = (plugin: Plugin): string => `onOutcome:${plugin.name}`;

const concerned = ({ culprits, room }: StoredOutcome): string[] =>
  culprits?.slice() ?? rosterOf(room).map(({ id }) => id);

/** The durable jobs behind plugins' `onOutcome` hooks. */
export class OutcomeJobs {
  /** The jobs of this process's plugins, by hook. */
  readonly own = new Map<string, Job<StoredOutcome>>();
  private readonly foreign = new Map<string, Job<StoredOutcome>>();

  constructor(private readonly tx: LobbyTransaction) {
    for (const plugin of tx.settings.plugins) {
      if (!plugin.onOutcome) continue;
      const job = defineJob<StoredOutcome, unknown>({
        name: hookOf(plugin),
        subjects: concerned,
        run: (stored, context) => this.deliver(plugin, stored, context),
        describeFailure(_key, cause) {
          const what = cause === undefined ? 'timed out' : `threw: ${messageOf(cause)}`;
          const message = `onOutcome of the plugin ${quote(plugin.name)} ${what}. It will be called again.`;
          return new LobbyError('PLUGIN_FAILED', message, { cause });
        },
      });
      this.own.set(hookOf(plugin), job);
    }
  }

  /** Stores an outcome for every plugin that any process has. */
  report(type: Outcome['type'], room: MatchedRoom, culprits?: readonly string[]): void {
    const { base, tables } = this.tx;
    if (base.count(tables.hooks) === (base.get(tables.hooks, LAUNCH_HOOK) ? 1 : 0)) return;
    const outcome = { id: base.newId(), type, at: base.now, room, culprits };
    for (const [hook] of base.entries(tables.hooks)) {
      if (hook !== LAUNCH_HOOK) base.startJob(this.jobOf(hook), outcome.id, outcome);
    }
  }

  /** No process has had a plugin for a week. Its outcomes get as long again, and are then deleted. */
  abandon(hook: string): void {
    const { base, tables } = this.tx;
    if (base.count(this.jobOf(hook).table) > 0)
      base.put(tables.abandonedHooks, hook, base.now + ABANDONED_KEPT_MS);
  }

  /** By hook, when its outcomes are deleted unless a process has it again by then. */
  abandonedTable(): Table<number> {
    const table: Table<number> = {
      name: 'abandonedHooks',
      deadline: {
        dueAt: (at) => at,
        onDue: (base, _at, hook) => {
          const job = this.jobOf(hook);
          const left = base.get(this.tx.tables.hooks, hook) ? 0 : base.count(job.table);
          if (left <= DELETED_AT_ONCE) base.delete(table, hook);
          let count = Math.min(left, DELETED_AT_ONCE);
          for (const [key] of base.entries(job.table)) {
            if (count-- === 0) break;
            base.cancelJob(job, key);
          }
          if (left === 0 || left > DELETED_AT_ONCE) return;
          const message = `no process has had ${quote(hook)} for two weeks, so the outcomes that were stored for it were deleted.`;
          this.tx.report(new LobbyError('HOOK_MISSING', message));
        },
      },
    };
    return table;
  }

  /** Delivers a plugin's pending outcomes about these players now. Their jobs still run. */
  async settle(session: Session, plugin: Plugin, playerIds: readonly string[]): Promise<void> {
    const job = this.own.get(hookOf(plugin));
    if (!job) return;
    const pending = await session.run(() =>
      playerIds.flatMap((id) => session.partition.pendingJobs(job, id)),
    );
    for (const { payload, delivery } of new Map(
      pending.map((each) => [each.payload.id, each]),
    ).values()) {
      await this.deliver(plugin, payload, { delivery, signal: new AbortController().signal });
    }
  }

  private deliver(
    plugin: Plugin,
    stored: StoredOutcome,
    context: { readonly delivery: Delivery; readonly signal: AbortSignal },
  ): unknown {
    const { id, type, at, room } = stored;
    return plugin.onOutcome!(
      { id, type, at, match: toMatch(room), playerIds: concerned(stored) },
      {
        delivery: context.delivery,
        get signal() {
          return context.signal;
        },
        plugin: this.tx.pluginContexts.get(plugin),
      },
    );
  }

  private jobOf(name: string): Job<StoredOutcome> {
    let job = this.own.get(name) ?? this.foreign.get(name);
    if (!job) this.foreign.set(name, (job = defineJob({ name, run() {} })));
    return job;
  }
}
