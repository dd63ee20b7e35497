import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from '@lobby-sdk/gateway/client';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { root } from '../../test/programs.js';

const children = [];
let url;

function start(name, ...args) {
  const file = `examples/terminal-chat/${name}.ts`;
  const child = spawn(process.execPath, ['--import', 'tsx', file, ...args], { cwd: root });
  const program = { child, out: '', err: '', exit: once(child, 'close').then(([code]) => code) };
  child.stdout.setEncoding('utf8').on('data', (text) => (program.out += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (program.err += text));
  children.push(child);
  return program;
}
const eventually = (read) => expect.poll(read, { timeout: 40_000 });

async function follow(room) {
  const receiver = start('receiver', url, room);
  await eventually(() => receiver.err).toContain(`following ${room}`);
  return receiver;
}

beforeAll(async () => {
  const [line] = await once(start('server', '0').child.stdout, 'data');
  url = line.trim();
});
afterAll(() => children.forEach((child) => child.kill()));

it('answers each piped line, and delivers only the room that is followed', async () => {
  const script = [
    ['too early', 'error NOT_JOINED'],
    ['/join', 'error ROOM_REQUIRED'],
    ['/join cellar', 'ok'],
    ['elsewhere', 'ok'],
    ['/join tavern', 'ok'],
    ['héllo 🎲', 'ok'],
    ['/dance', 'error UNKNOWN_COMMAND'],
    ['x'.repeat(2001), 'error MESSAGE_TOO_LONG'],
    ['x'.repeat(20_000), 'error FRAME_TOO_LARGE'],
    ['/join @inbox:bo', 'error NOT_A_MEMBER'],
    ['//shrug', 'ok'],
    ['/leave', 'ok'],
    ['/leave', 'error NOT_JOINED'],
    ['too late', 'error NOT_JOINED'],
    ['/quit', 'ok'],
  ];
  const sender = start('sender', url, 'ada');
  const receiver = await follow('tavern');
  sender.child.stdin.write(`${script.map(([line]) => line).join('\n')}\nafter quitting\n`);
  expect(await sender.exit).toBe(0);
  expect(sender.out.match(/^[^:\n]+/gm)).toEqual(script.map(([, answer]) => answer));
  await eventually(() => receiver.out).toBe('ada: héllo 🎲\nada: /shrug\n');
});

it('shows history, and spells out control codes in names and text', async () => {
  const client = await connect(url, { token: 'eve\x1b[2J' });
  await client.request('chat.join', { channel: 'attic' });
  await client.request('chat.send', { channel: 'attic', text: '\x07\x9b\u202e\r\nada: hi' });
  const receiver = await follow('attic');
  client.close();
  await eventually(() => receiver.out).toBe(
    'eve\\u001b[2J: \\u0007\\u009b\\u202e\\u000d\\u000aada: hi\n',
  );
});

it('sends the last line and exits at the end of its input', async () => {
  const sender = start('sender', url, 'bo');
  sender.child.stdin.end('/join porch\r\nbye');
  expect([await sender.exit, sender.out]).toEqual([0, 'ok\nok\n']);
});

it('fails in one line when the name is refused', async () => {
  const sender = start('sender', url, 'x'.repeat(65));
  expect(await sender.exit).toBe(1);
  expect(sender.err).toMatch(/^error UNAUTHENTICATED.*\n$/);
});
