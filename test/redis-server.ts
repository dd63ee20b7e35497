import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { redisBinary } from './redis-binary.js';

const READY = /Ready to accept connections|\+monitor master/i;
const PORT_ATTEMPTS = 5;

export interface RedisOptions {
  /** Lines of redis.conf, such as `appendonly yes`. A function is given the server's port. */
  readonly config?: readonly string[] | ((port: number) => readonly string[]);
  /** Runs a Sentinel instead of a data server. */
  readonly sentinel?: boolean;
}

/** A real `redis-server` on a loopback port of its own. */
export interface RedisServer {
  readonly url: string;
  readonly port: number;
  /** Ends the server and deletes its files. */
  stop(): Promise<void>;
  /** Ends the server as a crash would, and keeps its files. */
  kill(): Promise<void>;
  /** Starts it again on the same port and files, killing it first if it runs. */
  restart(): Promise<void>;
  /** Stalls the server, or lets it go on. */
  signal(signal: 'SIGSTOP' | 'SIGCONT'): void;
}

const running = new Map<ChildProcess, string>();
process.once('exit', () => {
  for (const [child, folder] of running) {
    child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
});

/** Starts a server that saves nothing to disk, unless `config` says otherwise. */
export async function startRedis(options: RedisOptions = {}): Promise<RedisServer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await startOn(await freePort(), options);
    } catch (error) {
      // Another process may take the port between our finding it and Redis binding it.
      if (attempt === PORT_ATTEMPTS || !/already in use/.test(String(error))) throw error;
    }
  }
}

/** A loopback port that nothing listened on a moment ago. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function startOn(port: number, { config = [], sentinel }: RedisOptions) {
  const folder = mkdtempSync(join(tmpdir(), 'lobby-redis-'));
  const file = join(folder, 'redis.conf');
  const lines = [`port ${port}`, 'bind 127.0.0.1', `dir ${JSON.stringify(folder)}`];
  if (!sentinel) lines.push('save ""', 'repl-diskless-sync-delay 0');
  lines.push(...(typeof config === 'function' ? config(port) : config));
  writeFileSync(file, `${lines.join('\n')}\n`);

  let child: ChildProcess | undefined;
  const server: RedisServer = {
    url: `redis://127.0.0.1:${port}`,
    port,
    async stop() {
      await server.kill();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
    async kill() {
      if (child && running.has(child) && child.kill('SIGKILL')) await once(child, 'exit');
    },
    async restart() {
      await server.kill();
      child = await launch(sentinel ? [file, '--sentinel'] : [file], folder);
    },
    signal: (signal) => void child?.kill(signal),
  };
  await server.restart().catch(async (error: unknown) => {
    await server.stop();
    throw error;
  });
  return server;
}

function launch(args: string[], folder: string): Promise<ChildProcess> {
  const { command, env } = redisBinary();
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  running.set(child, folder);
  child.once('exit', () => running.delete(child));
  return new Promise((resolve, reject) => {
    let log = '';
    const hear = (chunk: Buffer): void => {
      log = (log + String(chunk)).slice(-4000);
      if (READY.test(log)) resolve(child);
    };
    child.stdout.on('data', hear);
    child.stderr.on('data', hear);
    child.once('error', reject);
    child.once('close', () => reject(new Error(`redis-server did not start:\n${log}`)));
  });
}
