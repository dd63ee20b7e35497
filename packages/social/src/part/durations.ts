import { z } from 'zod';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The pause before background work that failed is tried again. */
export const RETRY_MS = 1000;

export const durationSchema = z.number().positive();
