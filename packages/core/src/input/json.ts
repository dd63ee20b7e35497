import { z } from 'zod';
import type { Json } from '../contracts/model.js';

const MAX_DEPTH = 32;

/**
 * A schema for plain JSON of at most `maxLength` characters, which yields a copy. It refuses what
 * serialising would silently change (a `Date`, a `Map`, `NaN`), and stops early on huge input.
 */
export function jsonSchema(maxLength: number): z.ZodType<Json> {
  return z.unknown().transform((value, context) => {
    const budget = { left: maxLength };
    const fault = findFault(value, budget, 0);
    const text = fault || budget.left < 0 ? undefined : JSON.stringify(value);
    if (text !== undefined && text.length <= maxLength) return JSON.parse(text) as Json;
    context.addIssue(fault ?? `It is larger than the limit of ${maxLength} characters of JSON`);
    return z.NEVER;
  });
}

function findFault(value: unknown, budget: { left: number }, depth: number): string | undefined {
  budget.left -= typeof value === 'string' ? value.length + 1 : 1;
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : notJson(value);
  if (typeof value !== 'object') return notJson(typeof value);
  if (depth === MAX_DEPTH) return `It is circular, or nested deeper than ${MAX_DEPTH} levels`;

  const isList = Array.isArray(value);
  const prototype: object | null = Object.getPrototypeOf(value);
  if (!isList && prototype && Object.getPrototypeOf(prototype)) {
    return notJson(`a ${value.constructor.name}`);
  }
  for (const child of isList ? (value as unknown[]) : Object.values(value)) {
    if (budget.left < 0) return;
    const fault = child === undefined && !isList ? undefined : findFault(child, budget, depth + 1);
    if (fault) return fault;
  }
}

function notJson(what: string | number): string {
  return `Only plain JSON can be stored, and it holds ${what}`;
}

/** Copies stored JSON, so that whoever receives it cannot change the original. */
export function copyJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson) as T;
  // Several times as fast as structuredClone, and spreading keeps a "__proto__" key as data.
  const copy = { ...value };
  for (const key in copy) {
    if (typeof copy[key] === 'object') copy[key] = copyJson(copy[key]);
  }
  return copy;
}

/** Freezes JSON all the way down, so that it can be shown to users' code without a copy. */
export function freezeJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) value.forEach(freezeJson);
  else for (const key in value) freezeJson(value[key]);
  return Object.freeze(value);
}
