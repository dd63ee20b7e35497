import { describe, expect, it, vi } from 'vitest';
import { LobbyError, Refusal } from './error.js';

describe('kind', () => {
  it.each([
    ['UNKNOWN_MODE', 'invalid'],
    ['QUEUE_FULL', 'refused'],
    ['MATCH_FINISHED', 'rejected'],
    ['OVERLOADED', 'transient'],
    ['STORE_DENIED', 'unavailable'],
    ['PLUGIN_FAILED', 'internal'],
    ['NO_GOLD', 'rejected'],
    ['constructor', 'rejected'],
    ['STORE_ON_FIRE', 'unavailable'],
    ['PAYMENT_FAILED', 'internal'],
  ])('of %s is %s', (code, kind) => {
    expect(new LobbyError(code, 'no.').kind).toBe(kind);
  });

  it('is refused for a Refusal, whatever its code', () => {
    expect(new Refusal('No.', { code: 'PAYMENT_FAILED' }).kind).toBe('refused');
  });

  it('can be made internal', () => {
    expect(new LobbyError('QUEUE_FULL', 'no.', { kind: 'internal' }).kind).toBe('internal');
  });
});

it('compares against a code of the game’s own', () => {
  const error = new Refusal('No.', { code: 'NO_GOLD' });
  expect([error.hasCode('NO_GOLD'), error.hasCode('REFUSED')]).toEqual([true, false]);
});

describe('instanceof', () => {
  class ShopError extends LobbyError {}
  class TooPoor extends Refusal {}
  const classesOf = (error) =>
    [LobbyError, Refusal, ShopError, TooPoor].filter((each) => error instanceof each);

  it('matches a subclass only with its own instances', () => {
    expect(classesOf(new LobbyError('CLOSED', 'no.'))).toEqual([LobbyError]);
    expect(classesOf(new Refusal('No.'))).toEqual([LobbyError, Refusal]);
    expect(classesOf(new ShopError('NO_GOLD', 'no.'))).toEqual([LobbyError, ShopError]);
    expect(classesOf(new TooPoor('No.'))).toEqual([LobbyError, Refusal, TooPoor]);
    expect([null, 'text', new Error('no')].flatMap(classesOf)).toEqual([]);
  });

  it('matches errors from another copy of the package', async () => {
    vi.resetModules();
    const copy = await import('./error.js');
    expect(copy.LobbyError).not.toBe(LobbyError);
    expect(classesOf(new copy.LobbyError('CLOSED', 'no.'))).toEqual([LobbyError]);
    expect(classesOf(new copy.Refusal('No.'))).toEqual([LobbyError, Refusal]);
    expect(new TooPoor('No.')).toBeInstanceOf(copy.Refusal);
  });
});
