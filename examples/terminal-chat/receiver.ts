// Prints one room's messages, beginning with its history. Notices go to stderr.
import { randomUUID } from 'node:crypto';
import { connect } from '@lobby-sdk/gateway/client';
import { fail, printable } from './terminal.js';

const [url, room] = process.argv.slice(2);
if (!url || !room) fail('usage: receiver.ts URL ROOM');
// A player has one socket, so sharing the sender's name would disconnect the sender.
const client = await connect(url, { token: `reader-${randomUUID()}` }).catch(fail);

client.on('chat', ({ channel, from, text }) => {
  if (channel === room) console.log(printable(`${from}: ${text}`));
});
client.on('chat.joined', ({ channel, missed }) => {
  if (channel !== room) return;
  console.error(`following ${printable(room)}${missed ? ' (older messages are gone)' : ''}`);
});
client.on('chat.ended', ({ channel, reason }) => channel === room && fail(`room ended: ${reason}`));
client.on('status', (status) => (status === 'closed' ? fail(client.error) : console.error(status)));
await client.request('chat.join', { channel: room, after: 0 }).catch(fail);
