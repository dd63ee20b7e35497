// A lobby behind plain HTTP, as an Express router. Any process can answer any request.
import { json, Router, type ErrorRequestHandler } from 'express';
import { publicView, Refusal, type Lobby, type Player } from 'lobby-sdk';
import { refusal } from './refusal.js';

type Authenticate = (token: string) => Promise<Player | undefined>;

/** HTTP has no disconnect, so a ticket lapses unless its client repeats the PUT within this. */
const TICKET_TTL_MS = 15_000;

export function lobbyRoutes(lobby: Lobby, authenticate: Authenticate): Router {
  async function whereIs({ id }: Player) {
    const location = await lobby.locate(id);
    return location ? publicView(location, id) : null;
  }

  const router = Router();
  router
    .route('/ticket')
    .all(async (request, response, next) => {
      const token = request.get('authorization')?.match(/^Bearer (.+)$/i)?.[1];
      response.locals.player = token && (await authenticate(token));
      if (!response.locals.player)
        throw new Refusal('Send a valid token.', { code: 'UNAUTHENTICATED' });
      response.set('cache-control', 'no-store');
      next();
    })
    .put(json({ limit: '1kb', type: () => true }), async (request, response) => {
      // The client picks only the mode, which the lobby checks. Other options would let it cheat.
      const { player } = response.locals;
      await lobby.enqueue(player, { mode: request.body?.mode, ttlMs: TICKET_TTL_MS });
      response.json(await whereIs(player));
    })
    .get(async (_request, response) => {
      response.json(await whereIs(response.locals.player));
    })
    .delete(async (_request, response) => {
      response.json({ left: await lobby.leave(response.locals.player.id) });
    });
  return router.use(refuse);
}

// Express's body parser gives the client's own mistakes a `type`. Other libraries set `expose` too.
const isBodyError = (thrown?: { expose?: boolean; type?: string }) =>
  thrown?.expose && /^(entity|request|charset|encoding)\./.test(thrown.type ?? '');

const refuse: ErrorRequestHandler = (thrown, _request, response, next) => {
  if (response.headersSent) return next(thrown);
  const { status, ...error } = isBodyError(thrown)
    ? { status: thrown.status, code: 'BAD_BODY', message: thrown.message }
    : refusal(thrown, response.locals.player?.id);
  response.status(status).json({ error });
};
