import {
  contractSchema,
  idSchema,
  invalidOption,
  parseOptions,
  quote,
} from '@lobby-sdk/core/internal';
import { z } from 'zod';
import type { PluginContext } from '../../../index.js';
import type { Allocator, NoShowPolicy } from './api.js';

const SECRET_BYTES = 32;
const duration = z.number().positive();
const policy = z.enum(['cancel', 'backfill', 'bot']);

export const optionsSchema = z.strictObject({
  secret: z
    .union(
      [z.string(), z.instanceof(Uint8Array)],
      'Give a secret, such as one from `openssl rand -hex 32`',
    )
    .transform((secret) => Buffer.from(secret))
    .refine(
      (secret) => secret.length >= SECRET_BYTES,
      `It must have at least ${SECRET_BYTES} bytes`,
    ),
  modes: z.array(idSchema).min(1).optional(),
  allocator: contractSchema<Allocator>('allocator', 'allocate').optional(),
  noShow: z
    .union([policy, contractSchema<Record<string, unknown>>('policy for each mode')])
    .optional(),
  heartbeatTimeoutMs: duration.default(30_000),
  acknowledgeTimeoutMs: duration.default(5000),
  allocationTimeoutMs: duration.default(30_000),
  arrivalTimeoutMs: duration.default(60_000),
  tokenTtlMs: duration.default(60_000),
});

export type PoolSettings = z.output<typeof optionsSchema>;

/** The names of the modes that the pool launches. */
export function launchedModesOf(settings: PoolSettings, { modes }: PluginContext): string[] {
  const all = modes.map(({ name }) => name);
  const unknown = settings.modes?.find((name) => !all.includes(name));
  if (unknown === undefined) return settings.modes ?? all;
  throw invalidOption('serverPool options.modes', `The lobby has no mode ${quote(unknown)}`);
}

/** Each mode's policy, checked against what the mode allows. */
export function policiesOf(
  { noShow = {} }: PoolSettings,
  { modes }: PluginContext,
): Map<string, NoShowPolicy> {
  const openModes = modes
    .filter(({ backfill, dropIn }) => backfill || dropIn)
    .map(({ name }) => name);
  const policies = new Map<string, NoShowPolicy>(
    modes.map(({ name }) => [name, openModes.includes(name) ? 'backfill' : 'cancel']),
  );
  const given =
    typeof noShow === 'string'
      ? modes.map(({ name }) => [name, noShow] as const)
      : Object.entries(noShow);
  for (const [mode, value] of given) {
    const schema = policy
      .refine(() => policies.has(mode), `The lobby has no mode ${quote(mode)}`)
      .refine(
        (chosen) => chosen !== 'backfill' || openModes.includes(mode),
        `Set backfill on the mode ${quote(mode)}, or choose another policy`,
      );
    policies.set(mode, parseOptions(schema, value, 'serverPool options.noShow'));
  }
  return policies;
}
