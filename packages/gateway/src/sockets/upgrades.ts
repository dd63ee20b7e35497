import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { systemClock, type Clock } from '@lobby-sdk/core';
import { invalidOption, quote } from '@lobby-sdk/core/internal';

const CLOSE_TIMEOUT_MS = 1000;

// The ESM and CJS builds each hold a copy of this module, so the routes are kept on the server.
const ROUTER = Symbol.for('lobby-sdk.gateway.upgrades');

type UpgradeListener = (request: IncomingMessage, stream: Duplex, head: Buffer) => void;

/** One gateway's claim to a path. */
export interface Route {
  readonly upgrade: UpgradeListener;
  /** How long the server's other listeners have to take a request for a path that no gateway has. */
  readonly patienceMs: number;
  readonly clock: Clock;
}

interface Router {
  readonly routes: Map<string, Route>;
  readonly listener: UpgradeListener;
}

/**
 * Passes a path's upgrade requests to a gateway, until the result is called. All gateways of a server
 * share one listener, since none of them alone can tell that a path is nobody's.
 */
export function routeUpgrades(
  server: Server & { [ROUTER]?: Router },
  path: string,
  route: Route,
): () => void {
  const { routes, listener } = (server[ROUTER] ??= openRouter(server));
  if (routes.has(path)) {
    const reason = `Another gateway already serves ${quote(path)} on this server. Give each its own path`;
    throw invalidOption('createGateway.path', reason);
  }
  routes.set(path, route);
  return () => {
    routes.delete(path);
    // Without an upgrade listener, Node passes a client's reconnect to the request handler. If there is
    // none it is never answered, and its socket holds the process open. So the listener stays to refuse it.
    if (routes.size > 0 || server.listenerCount('request') === 0) return;
    server.off('upgrade', listener);
    delete server[ROUTER];
  };
}

/** Answers an upgrade request with an HTTP status, and closes it even if the client reads nothing. */
export function refuse(stream: Duplex, status: string): void {
  const destroy = (): void => void stream.destroy();
  stream.once('close', systemClock.schedule(CLOSE_TIMEOUT_MS, destroy));
  stream.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, destroy);
}

function openRouter(server: Server): Router {
  const routes = new Map<string, Route>();
  const listener: UpgradeListener = (request, stream, head) => {
    // Node takes its own listener off an upgraded socket, so a reset would end the process.
    stream.on('error', ignore);
    const route = routes.get(request.url!.split('?')[0]!);
    if (route) return route.upgrade(request, stream, head);
    const [first] = routes.values();
    if (server.listenerCount('upgrade') === 1) refuse(stream, '404 Not Found');
    else if (first) refuseUnlessTaken(stream as Socket, first);
  };
  // First, so that it sees each socket before another listener has written to it.
  server.prependListener('upgrade', listener);
  return { routes, listener };
}

/** A listener that takes a socket answers it or reads from it, perhaps after a lookup of its own. */
function refuseUnlessTaken(socket: Socket, { clock, patienceMs }: Route): void {
  const { bytesWritten } = socket;
  const cancel = clock.schedule(patienceMs, () => {
    const isRead = socket.listenerCount('data') + socket.listenerCount('readable') > 0;
    if (!isRead && socket.bytesWritten === bytesWritten) refuse(socket, '404 Not Found');
  });
  socket.once('close', cancel);
}

function ignore(): void {}
