import type { IncomingMessage, ServerResponse } from 'node:http';
import { LobbyError } from '@lobby-sdk/core';
import {
  contractSchema,
  functionSchema,
  idSchema,
  invalidInput,
  messageOf,
  parseInput,
  parseOptions,
} from '@lobby-sdk/core/internal';
import type { Lobby } from 'lobby-sdk';
import type { ServerPool } from 'lobby-sdk/stages';
import { z } from 'zod';
import { onErrorSchema } from '../gateway/options.js';
import { reporterFor } from '../protocol/errors.js';
import { identify } from '../protocol/identify.js';
import { serverActions } from './actions.js';
import { toServerError } from './errors.js';

/** The server pool to put on HTTP, and how its game servers prove who they are. */
export interface ServerHandlerOptions<Data = unknown> {
  /** The lobby whose matches the servers run. */
  lobby: Lobby<Data>;
  /** The `serverPool()` among that lobby's plugins. */
  servers: ServerPool;
  /**
   * Gives the id of the server whose bearer token this is, or nothing to refuse it. Servers are shown
   * whole matches, ratings included, so it must never accept a player's token.
   * @param request - For its headers and address. Leave its body unread.
   */
  authenticate: (
    token: string,
    request: IncomingMessage,
  ) => string | undefined | null | Promise<string | undefined | null>;
  /**
   * What comes before the action's name in the URL.
   * @defaultValue `/servers/`
   */
  path?: string;
  /**
   * The largest request body.
   * @defaultValue 1048576
   */
  maxBodyBytes?: number;
  /**
   * Hears failures that a server was told only the outline of.
   * @defaultValue a process warning
   */
  onError?: (error: LobbyError) => void;
}

/** A listener for `node:http`, or middleware. Other paths go to `next` or, without it, get a 404. */
export type ServerHandler = (
  request: IncomingMessage,
  response: ServerResponse,
  next?: () => void,
) => void;

const optionsSchema = z.strictObject({
  lobby: contractSchema<Lobby>('lobby', 'finish', 'getMatch'),
  servers: contractSchema<ServerPool>('server pool', 'acknowledge', 'redeem'),
  authenticate: functionSchema<ServerHandlerOptions['authenticate']>(),
  path: z.string().startsWith('/').endsWith('/').default('/servers/'),
  maxBodyBytes: z.int().positive().default(1_048_576),
  onError: onErrorSchema,
});

/** Any other code is a conflict with the state of things: 409. */
const STATUS: Record<string, number> = {
  INVALID_ARGUMENT: 400,
  UNAUTHENTICATED: 401,
  NOT_YOUR_MATCH: 403,
  UNKNOWN_METHOD: 404,
  SERVER_NOT_FOUND: 404,
  BODY_TOO_LARGE: 413,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  OUTCOME_UNKNOWN: 503,
};

/**
 * Lets game servers that are not written in Node use a server pool over HTTP, each for its own
 * matches only. It reads the body itself, so mount it before any body parser.
 * @throws `INVALID_OPTION`, naming the option that is wrong.
 */
export function createServerHandler<Data = unknown>(
  options: ServerHandlerOptions<Data>,
): ServerHandler {
  const settings = parseOptions(optionsSchema, options, 'createServerHandler');
  const { path, authenticate, maxBodyBytes } = settings;
  const actions = serverActions(settings.lobby, settings.servers);
  const report = reporterFor(settings.onError);

  async function answer(request: IncomingMessage): Promise<unknown> {
    const { method, url = '', headers } = request;
    const action = method === 'POST' && url.startsWith(path) && actions.get(url.slice(path.length));
    if (!action) {
      const message = `POST to ${path} followed by one of ${[...actions.keys()].join(', ')}.`;
      throw new LobbyError('UNKNOWN_METHOD', message);
    }
    const [, token] = /^Bearer (.+)$/i.exec(headers.authorization ?? '') ?? [];
    if (token === undefined) {
      throw new LobbyError('UNAUTHENTICATED', 'send the header "Authorization: Bearer <token>".');
    }
    const found = await identify(authenticate, token, request);
    const serverId = parseInput(idSchema, found, 'authenticate()', 'AUTHENTICATE_FAILED');
    return action(serverId, await readJson(request, maxBodyBytes));
  }

  return (request, response, next) => {
    if (next && !request.url?.startsWith(path)) return next();
    const send = (status: number, body: unknown): void => {
      // Other middleware, such as a timeout, may have answered meanwhile.
      if (response.headersSent) return;
      const text = JSON.stringify(body);
      // Otherwise the rest of a refused body would be read, however long it is.
      if (!request.complete) response.setHeader('connection', 'close');
      response.writeHead(status, { 'content-type': 'application/json' }).end(text);
    };
    answer(request)
      .then(
        (result) => send(200, result ?? {}),
        (thrown: unknown) => {
          const error = toServerError(thrown, report);
          send(STATUS[error.code] ?? 409, { error });
        },
      )
      .catch((cause: unknown) => {
        report(cause);
        response.destroy();
      });
  };
}

async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  if (request.readableDidRead) {
    const message = 'the body was already read. Mount createServerHandler before any body parser.';
    throw new LobbyError('REQUEST_FAILED', message);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += (chunk as Buffer).length;
      if (size > maxBytes) break;
      chunks.push(chunk as Buffer);
    }
    if (size <= maxBytes) return size === 0 ? {} : JSON.parse(Buffer.concat(chunks).toString());
  } catch (cause) {
    throw invalidInput('body', `It is not JSON (${messageOf(cause)})`);
  }
  throw new LobbyError('BODY_TOO_LARGE', `the body is over ${maxBytes} bytes. Send less.`);
}
