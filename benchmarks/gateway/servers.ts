// Starts the servers under test, each in a process of its own on a loopback port.
import { fork } from 'node:child_process';
import { once } from 'node:events';

export interface ServerProcess {
  url: string;
  ask<Answer>(question: 'memory' | 'commits'): Promise<Answer>;
  kill(): void;
}

export async function startServer(
  name: 'gateway' | 'colyseus' | 'echo',
  options: { redisUrl?: string; graceMs?: number; timesCommits?: boolean } = {},
): Promise<ServerProcess> {
  const child = fork(new URL(`${name}-server.ts`, import.meta.url), [JSON.stringify(options)]);
  const [{ port }] = await once(child, 'message');
  return {
    url: `ws://127.0.0.1:${port}`,
    async ask(question) {
      child.send(question);
      return (await once(child, 'message'))[0];
    },
    kill: () => void child.kill('SIGKILL'),
  };
}

/** Milliseconds on the machine's monotonic clock, which all its processes share. */
export const machineMs = (): number => Number(process.hrtime.bigint()) / 1e6;
