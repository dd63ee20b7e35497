import { LobbyError } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import type { Measurement } from './metrics.js';

const MAX_SERIES = 500;
const OVERFLOW = { overflow: 'true' };

/** Plugins' own series, whose number is bounded however they are labelled. */
export class Measurements {
  private readonly series = new Map<string, Measurement>();

  add(name: string, value: number, labels: Readonly<Record<string, string>> = {}): void {
    if (!Number.isFinite(value)) {
      const message = `the measurement ${quote(name)} needs a finite number, and got ${value}.`;
      throw new LobbyError('INVALID_ARGUMENT', message);
    }
    const series = this.find(name, labels, MAX_SERIES) ?? this.find(name, OVERFLOW, 2 * MAX_SERIES);
    if (!series) return;
    series.count++;
    series.sum += value;
  }

  read(): Measurement[] {
    return structuredClone([...this.series.values()]);
  }

  private find(name: string, labels: Measurement['labels'], limit: number) {
    const key = JSON.stringify([name, Object.entries(labels).sort()]);
    if (!this.series.has(key) && this.series.size < limit)
      this.series.set(key, { name, labels: { ...labels }, count: 0, sum: 0 });
    return this.series.get(key);
  }
}
