import { z } from 'zod';
import type { Json } from '../contracts/model.js';

const MAX_DEPTH = 32;
const MANY_KEYS = 32;
/** Such as -0.0000012345678901234567, and a separator. */
const LONGEST_NUMBER = 26;

/**
 * A schema for plain JSON of at most `maxLength` characters, which yields a copy. It refuses what
 * serialising would silently change (a `Date`, a `Map`, `NaN`), and stops early on huge input.
 */
export function jsonSchema(maxLength: number): z.ZodType<Json> {
  return z.unknown().transform((value, context) => {
    const walk: Walk = { left: maxLength, longest: 0, fault: undefined };
    const copy = checkedCopy(value, walk, 0);
    const isWhole = walk.fault === undefined && walk.left >= 0;
    // Serialising is most of the cost, and most values fit however they are written.
    if (isWhole && (walk.longest <= maxLength || JSON.stringify(copy).length <= maxLength))
      return copy as Json;
    context.addIssue(
      walk.fault ?? `It is larger than the limit of ${maxLength} characters of JSON`,
    );
    return z.NEVER;
  });
}

interface Walk {
  /** The limit, less the fewest characters that the values so far could take. */
  left: number;
  /** The most characters that they could take. */
  longest: number;
  fault: string | undefined;
}

/** What a round trip through JSON text would give. It stops at a fault, or past the limit. */
function checkedCopy(value: unknown, walk: Walk, depth: number): unknown {
  if (typeof value === 'string') {
    walk.left -= value.length + 1;
    walk.longest += longestText(value);
    return value;
  }
  walk.left--;
  walk.longest += LONGEST_NUMBER;
  if (value === null || typeof value === 'boolean') return value;
  // Adding zero turns -0 into 0, as JSON does.
  if (typeof value === 'number' && Number.isFinite(value)) return value + 0;
  if (typeof value !== 'object')
    return (walk.fault = notJson(typeof value === 'number' ? value : typeof value));
  if (depth === MAX_DEPTH)
    return (walk.fault = `It is circular, or nested deeper than ${MAX_DEPTH} levels`);

  if (Array.isArray(value)) {
    const list: unknown[] = [];
    for (let i = 0; i < value.length && walk.left >= 0 && !walk.fault; i++)
      list.push(checkedCopy(value[i], walk, depth + 1));
    return list;
  }
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype && Object.getPrototypeOf(prototype))
    return (walk.fault = notJson(`a ${value.constructor.name}`));
  let copy: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    if (walk.left < 0 || walk.fault) break;
    const child = (value as Record<string, unknown>)[key];
    if (child === undefined) continue;
    walk.longest += longestText(key);
    // Only a computed key in a literal makes "__proto__" a field like any other.
    if (key === '__proto__') copy = { ...copy, [key]: checkedCopy(child, walk, depth + 1) };
    else copy[key] = checkedCopy(child, walk, depth + 1);
  }
  return copy;
}

/** With every character escaped, its quotes and a separator. */
const longestText = (text: string): number => 6 * text.length + 3;

function notJson(what: string | number): string {
  return `Only plain JSON can be stored, and it holds ${what}`;
}

/**
 * Like `Object.fromEntries`, for keys that may be anything. V8 makes a hidden class for each new
 * sequence of keys and slows down as those pile up, unless the object starts without a prototype.
 */
export function recordFrom<Value>(entries: ReadonlyMap<string, Value>): Record<string, Value> {
  if (entries.size <= MANY_KEYS) return Object.fromEntries(entries);
  const record: Record<string, Value> = Object.create(null);
  for (const [key, value] of entries) record[key] = value;
  return Object.setPrototypeOf(record, Object.prototype);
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
