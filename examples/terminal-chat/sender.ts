// Sends lines to a room, and answers each with `ok` or `error …`.
import { createInterface } from 'node:readline';
import { connect } from '@lobby-sdk/gateway/client';
import { errorLine, fail } from './terminal.js';

const [url, name] = process.argv.slice(2);
if (!url || !name) fail('usage: sender.ts URL NAME');
const client = await connect(url, { token: name }).catch(fail);
client.on('status', (status) => status === 'closed' && !hasQuit && fail(client.error));
let room: string | undefined;
let hasQuit = false;

function currentRoom(): string {
  if (room === undefined) throw new Error('NOT_JOINED: /join a room first.');
  return room;
}

async function join(channel: string): Promise<void> {
  if (!channel) throw new Error('ROOM_REQUIRED: type /join ROOM.');
  // The new room first, so that a refusal leaves the sender where they were.
  await client.request('chat.join', { channel });
  const previous = room;
  room = channel;
  if (previous && previous !== channel) await client.request('chat.leave', { channel: previous });
}

async function obey(line: string): Promise<void> {
  const [, command, rest = ''] = line.match(/^\/(?!\/)(\S*)(.*)$/s) ?? [];
  if (command === undefined) {
    await client.request('chat.send', { channel: currentRoom(), text: line.replace(/^\//, '') });
  } else if (command === 'join') {
    await join(rest.trim());
  } else if (command === 'leave') {
    await client.request('chat.leave', { channel: currentRoom() });
    room = undefined;
  } else if (command === 'quit') {
    hasQuit = true;
  } else {
    throw new Error('UNKNOWN_COMMAND: use /join ROOM, /leave or /quit. Type // to send a slash.');
  }
}

for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
  console.log(await obey(line).then(() => 'ok', errorLine));
  if (hasQuit) break;
}
hasQuit = true;
client.close();
process.stdin.destroy();
