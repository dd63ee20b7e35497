import { describe, expect, it } from 'vitest';
import { checkStrategy } from 'lobby-sdk/testing';

const size = (tickets) => tickets.reduce((sum, ticket) => sum + ticket.players.length, 0);

const isEasy = ({ players, regions }) =>
  !regions && players.every(({ avoid, crossPlay }) => !avoid && crossPlay !== false);

function* soloGroups({ tickets, mode, roomsAvailable }) {
  const solos = tickets.filter((ticket) => ticket.players.length === 1 && isEasy(ticket));
  for (let rooms = 0; rooms < roomsAvailable && solos.length >= mode.capacity; rooms++) {
    yield { tickets: solos.splice(0, mode.capacity) };
  }
}
const searching = (search, rest = {}) => ({ name: 'custom', search, ...rest });
const altered = (change) =>
  searching(function* (view) {
    for (const proposal of soloGroups(view)) yield change(proposal, view);
  });
/** Groups solo players, and overlooks the fields that `hide` takes off their tickets. */
const overlooking = (hide) =>
  searching(function* (view) {
    const masks = view.tickets.map((ticket) => ({ ...ticket, ...hide(ticket.players), ticket }));
    for (const { tickets } of soloGroups({ ...view, tickets: masks }))
      yield { tickets: tickets.map(({ ticket }) => ticket) };
  });
const without = (field) => (players) => ({
  players: players.map((player) => ({ ...player, [field]: undefined })),
});
const placing = (place) => ({ name: 'custom', place });

describe('checkStrategy', () => {
  it('passes a sound search and a sound placement', () => {
    expect(() => checkStrategy(searching(soloGroups))).not.toThrow();
    const firstRoom = placing((_, view) => ({ roomId: view.nextRoom()?.id }));
    expect(() => checkStrategy(firstRoom)).not.toThrow();
  });

  it('gives players what a strategy needs, and tries only the modes that it serves', () => {
    const strategy = searching(soloGroups, {
      check(mode) {
        if (mode.capacity !== 7) throw new Error('needs seven');
      },
      refuse: (ticket) => (ticket.players[0].data ? undefined : 'no data'),
    });
    const modes = [{ name: 'seven', capacity: 7, minPlayers: 7 }];
    expect(() => checkStrategy(strategy)).toThrow(/turns down every mode/);
    expect(() => checkStrategy(strategy, { modes })).toThrow(/never proposed/);
    const player = (base) => ({ ...base, data: 1 });
    expect(() => checkStrategy(strategy, { modes, player })).not.toThrow();
  });

  let calls = 0;
  it.each([
    ['has no methods', { name: 'custom' }, /neither place nor search/],
    ['throws', searching(() => [].missing()), /not a function/],
    ['returns an array', searching((view) => [...soloGroups(view)]), /no generator/],
    ['is asynchronous', searching(async function* () {}), /no generator/],
    ['sorts the view in place', altered((p, view) => (view.tickets.reverse(), p)), /read only/],
    ['keeps state', altered((p) => ({ ...p, region: `r${calls++}` })), /two answers/],
    ['copies tickets', altered((p) => ({ tickets: structuredClone(p.tickets) })), /view’s own/],
    ['starts short', altered((p) => ({ tickets: p.tickets.slice(1) })), /may not start short/],
    ['overfills', altered((_, { tickets }) => ({ tickets })), /does not fit|share no region/],
    ['makes one team', altered((p) => ({ teams: [p.tickets] })), /does not fit teams of 1, 1/],
    ['makes uneven teams', altered((p) => ({ teams: [p.tickets, []] })), /does not fit teams/],
    ['invents a room', altered((p) => ({ ...p, roomId: 'nowhere' })), /not an opening/],
    ['ignores regions', overlooking(() => ({ regions: undefined })), /share no region/],
    ['ignores avoid lists', overlooking(without('avoid')), /avoid list/],
    ['ignores crossPlay', overlooking(without('crossPlay')), /another platform/],
    ['needs data', altered((p) => p.tickets[0].players[0].data.level), /add them with `player`/],
    ['gives no roles', altered((p) => ({ ...p, roles: new Map() })), /given no role/],
    ['reports NaN', altered((p) => ({ ...p, quality: { score: NaN } })), /quality/],
    [
      'ignores roomsAvailable',
      searching((view) => soloGroups({ ...view, roomsAvailable: Infinity })),
      /roomsAvailable/,
    ],
    [
      'uses a ticket twice',
      searching(function* (view) {
        yield* soloGroups(view);
        yield* soloGroups(view);
      }),
      /twice/,
    ],
    [
      'splits a party',
      searching(function* ({ tickets, mode, roomsAvailable }) {
        const duos = tickets
          .filter((ticket) => ticket.players.length === 2 && isEasy(ticket))
          .slice(0, 3);
        if (roomsAvailable > 0 && size(duos) === mode.capacity) yield { tickets: duos };
      }),
      /does not fit/,
    ],
    [
      'sends a leaver back',
      searching(function* (view) {
        if (view.openings.length === 0) return yield* soloGroups(view);
        const [{ roomId, abandoned }] = view.openings;
        yield { roomId, tickets: view.tickets.filter((t) => t.players[0].id === abandoned[0]) };
      }),
      /abandoned/,
    ],
    [
      'never ends',
      searching(function* () {
        for (;;) yield;
      }),
      /does not end/,
    ],
    [
      'sleeps through a match',
      searching(function* (view) {
        const tickets = view.tickets.filter((ticket) => view.now - ticket.enqueuedAt > 30_000);
        yield* soloGroups({ ...view, tickets });
        return { nextRunAt: Infinity };
      }),
      /nextRunAt/,
    ],
    ['refuses with true', searching(soloGroups, { refuse: () => true }), /reason/],
    [
      'counts itself as compatible',
      searching(soloGroups, { explain: (_, view) => ({ compatible: size(view.tickets) }) }),
      /more compatible/,
    ],
    ['places in a full room', placing(() => ({ roomId: 'room-0' })), /not a room/],
    ['places by promise', placing(async () => ({})), /synchronous/],
    ['remembers a Set', placing(() => ({ remember: new Set([1]) })), /not JSON/],
    ['never places', placing(() => undefined), /never placed/],
  ])('catches a strategy that %s', (_, strategy, message) => {
    expect(() => checkStrategy(strategy)).toThrow(message);
    expect(() => checkStrategy(strategy)).toThrow(/^STRATEGY_NONCONFORMING/);
  });
});
