import {
  digest,
  Expiry,
  inBatches,
  type Collection,
  type CollectionTable,
  type CollectionTransaction,
} from '@lobby-sdk/core/internal';
import { DAY_MS } from '../part/durations.js';
import type { Wiring } from '../part/wiring.js';
import type { OpenReport, ReportPage } from './conduct.js';

const KEPT_MS = 90 * DAY_MS;

/** A report as it is stored. Its number is its place in the queue. */
type StoredReport = OpenReport & { readonly number: number };

/** By id, and scored by when they are deleted. A closed one stays, for the comment in its target's audit trail. */
const reports: CollectionTable<StoredReport> = { name: 'reports' };
const queue: CollectionTable<true> = { name: 'open' };
const counter: CollectionTable<number> = { name: 'counter' };
/** The reports by or about a player. */
const involving = (playerId: string): CollectionTable<true> => ({ name: `of ${digest(playerId)}` });

const show = ({ number, ...report }: StoredReport): OpenReport => report;

function drop(tx: CollectionTransaction, id: string): void {
  const report = tx.get(reports, id);
  if (!report) return;
  for (const table of [reports, queue, involving(report.reporterId), involving(report.targetId)])
    tx.delete(table, id);
}

/** Players' reports, in the order made, for moderators. */
export class ReportQueue {
  constructor(private readonly wiring: Wiring) {
    wiring.lazily(() => new Expiry(this.collection, reports, drop));
  }

  /** @returns Whether it is new. */
  add(report: OpenReport): Promise<boolean> {
    const { id, reporterId, targetId, at } = report;
    return this.collection.run((tx) => {
      const number = (tx.get(counter, '') ?? 0) + 1;
      if (tx.get(reports, id)) return false;
      tx.put(counter, '', number);
      tx.put(reports, id, { ...report, number }, at + KEPT_MS);
      for (const table of [queue, involving(reporterId), involving(targetId)])
        tx.put(table, id, true, number);
      return true;
    });
  }

  async page({ limit, cursor = '0' }: { limit: number; cursor?: string }): Promise<ReportPage> {
    const open = await this.collection.range(queue, { min: Number(cursor) + 1, limit: limit + 1 });
    const page = open.slice(0, limit);
    const found = await this.get(page.map(({ key }) => key));
    return open.length > limit
      ? { reports: found, cursor: `${page.at(-1)!.score}` }
      : { reports: found };
  }

  get(ids: readonly string[]): Promise<OpenReport[]> {
    return this.collection.run((tx) => ids.flatMap((id) => tx.get(reports, id) ?? []).map(show));
  }

  /** @returns Whether it was open. */
  close(id: string): Promise<boolean> {
    return this.collection.run((tx) => {
      const isOpen = tx.get(queue, id) !== undefined;
      tx.delete(queue, id);
      return isOpen;
    });
  }

  async involving(playerId: string): Promise<OpenReport[]> {
    return this.get((await this.collection.all(involving(playerId))).map(({ key }) => key));
  }

  async erase(playerId: string): Promise<void> {
    await inBatches(await this.involving(playerId), ({ id }) =>
      this.collection.run((tx) => drop(tx, id)),
    );
  }

  private get collection(): Collection {
    return this.wiring.collection('reports');
  }
}
