import type { Batch } from './batch.js';

/**
 * A command on its way to a commit.
 *
 * It is a class, because V8 may decide that the objects of one literal are long-lived when it sees many of
 * them wait at once. Dead calls would then keep all that they point to through each minor collection.
 */
export class Call {
  result: unknown = undefined;
  threw = false;

  constructor(
    readonly command: (tx: Batch) => unknown,
    /** Turns the command's result into the caller's, before any later commit is heard. */
    readonly then: ((result: never) => unknown) | undefined,
    readonly resolve: (result: unknown) => void,
    readonly reject: (error: unknown) => void,
    /** Whether it holds the process open. */
    readonly foreground: boolean,
  ) {}
}

const ignore = (): void => {};

/** A call that does nothing, and that nobody awaits. */
export const emptyCall = (): Call => new Call(ignore, undefined, ignore, ignore, false);
