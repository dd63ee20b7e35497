// One of the two processes of the chat benchmark.
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createChat } from '@lobby-sdk/social';
import { createAdapter } from '@socket.io/redis-adapter';
import { Redis } from 'ioredis';
import { Server } from 'socket.io';

export interface Workload {
  /** In each channel, over both processes. */
  members: number;
  channels: number;
  /** How many messages each process has in flight. */
  senders: number;
  /** How many each process sends in a round. */
  messages: number;
}

export type Order = { join: Workload } | 'send';

interface Contestant {
  join(channel: string, playerId: string): Promise<unknown>;
  send(channel: string, playerId: string, text: string): Promise<unknown>;
}

const [name, side, url] = process.argv.slice(2) as [string, string, string];
const TEXT = 'Two of them are heading for the bridge, wait for me';

let awaited = 0;
let onAllDelivered: () => void;
function deliver(): void {
  if (--awaited === 0) onAllDelivered();
}

function chat(): Contestant {
  const rateLimit = { messages: 1e9, perMs: 10_000 };
  const { join, send } = createChat({ store: redisStore({ url }), rateLimit });
  return { join: (channel, playerId) => join(channel, playerId, deliver), send };
}

async function socketIo(): Promise<Contestant> {
  const publisher = new Redis(url, { enableAutoPipelining: true });
  const subscriber = new Redis(url);
  // The adapter drops Redis's reply, and the senders need it to pace themselves.
  let published: Promise<unknown>;
  const publish = publisher.publish.bind(publisher);
  Object.assign(publisher, {
    publish: (channel: string, message: Buffer) => (published = publish(channel, message)),
  });
  const io = new Server({ adapter: createAdapter(publisher, subscriber) });
  const { adapter, sockets } = io.of('/');
  const noFrames: string[] = [];
  Object.assign(adapter, { _encode: () => noFrames });
  await subscriber.ping();
  return {
    async join(channel, playerId) {
      sockets.set(playerId, { id: playerId, client: { writeToEngine: deliver } } as never);
      adapter.addAll(playerId, new Set([channel]));
    },
    send(channel, from, text) {
      io.to(channel).emit('chat', { channel, from, text });
      return published;
    },
  };
}

const contestant = name === 'chat' ? chat() : await socketIo();
let workload: Workload;
let seats: [channel: string, playerId: string][];
let generation = 0;

async function join(): Promise<void> {
  const { members, channels } = workload;
  generation++;
  seats = Array.from({ length: (channels * members) / 2 }, (_, n) => [
    `channel-${generation}-${n % channels}`,
    `player-${generation}-${side}-${n}`,
  ]);
  await Promise.all(seats.map((seat) => contestant.join(...seat)));
}

async function send(): Promise<void> {
  const { members, senders, messages } = workload;
  // The other process may have begun already, in which case this is below zero.
  awaited += messages * members;
  const allDelivered = new Promise<void>((resolve) => (onAllDelivered = resolve));
  let sent = 0;
  const sender = async (_: unknown, n: number): Promise<void> => {
    const [channel, playerId] = seats[n % seats.length]!;
    while (sent++ < messages) await contestant.send(channel, playerId, TEXT);
  };
  await Promise.all([allDelivered, ...Array.from({ length: senders }, sender)]);
}

process.on('message', async (order: Order) => {
  if (order !== 'send') workload = order.join;
  await (order === 'send' ? send() : join());
  process.send!('done');
});
process.on('disconnect', () => process.exit());
process.send!('ready');
