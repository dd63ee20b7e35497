import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createGateway, type Gateway, type GatewayOptions } from '../index.js';
import { connect, type Client, type ClientOptions } from '../client/index.js';
import { createLobby, type Lobby, type LobbyOptions } from 'lobby-sdk';
import { onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';

export function openLobby(options: LobbyOptions): Lobby {
  const lobby = createLobby(options);
  onTestFinished(() => lobby.close());
  return lobby;
}

/** An HTTP server on a free loopback port, for the length of the test. */
export async function listen(
  handler: RequestListener = (_request, response) => response.writeHead(404).end(),
): Promise<{ server: Server; address: string }> {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export interface Served {
  gateway: Gateway;
  server: Server;
  url: string;
  errors: Error[];
  /** Connects the player whose id is the token. */
  client(token: string, options?: Partial<ClientOptions>): Promise<Client>;
}

export async function serve(lobby: Lobby, options?: Partial<GatewayOptions>): Promise<Served> {
  const { server, address } = await listen();
  const errors: Error[] = [];
  const gateway = createGateway({
    server,
    lobby,
    authenticate: (id) => (id === 'stranger' ? undefined : { id, name: id.toUpperCase() }),
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(() => gateway.close());
  const url = `ws://${address}`;
  return { gateway, server, url, errors, client: (token, more) => clientOf(url, token, more) };
}

export async function clientOf(
  url: string | string[],
  token: string,
  options?: Partial<ClientOptions>,
): Promise<Client> {
  const client = await connect(url, { token, retryMs: 5, maxRetryMs: 50, ...options });
  onTestFinished(() => client.close());
  return client;
}

export interface RawClient {
  socket: WebSocket;
  /** Every frame so far, as it came. */
  texts: string[];
  closed: Promise<number>;
  ask(method: string, params?: unknown): Promise<unknown>;
}

/** A client written from the protocol's page alone. With a token it says hello. */
export async function rawClient(url: string, token?: string): Promise<RawClient> {
  const socket = new WebSocket(url);
  onTestFinished(() => socket.terminate());
  const texts: string[] = [];
  const replies = new Map<number, (frame: unknown) => void>();
  socket.on('message', (data) => {
    texts.push(String(data));
    const frame = JSON.parse(String(data));
    replies.get(frame.id)?.(frame);
  });
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  socket.on('error', () => {});
  const ask = (method: string, params?: unknown): Promise<unknown> =>
    new Promise((resolve) => {
      const id = replies.size + 1;
      replies.set(id, resolve);
      socket.send(JSON.stringify({ id, method, params }));
    });
  if (token !== undefined) await ask('hello', { version: 1, token });
  return { socket, texts, closed, ask };
}

/** Waits for something that crosses a real socket. */
export function eventually(check: () => unknown): Promise<unknown> {
  return vi.waitFor(check, { timeout: 30_000, interval: 5 });
}
