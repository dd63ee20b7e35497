// Bots are ordinary clients: each has a socket, and reacts to the same pushes as the page.
import { randomInt } from 'node:crypto';
import { connect, type Client } from '@lobby-sdk/gateway/client';
import type { DraftView, PostMatchView, ReadyCheckView, VetoView } from 'lobby-sdk/stages';
import { isBot, MOVES, type GameView } from './rules.js';

export interface BotOptions {
  url: string;
  token: string;
  /** What it queues for. Without one it waits to be invited to a party. */
  mode?: string;
  /** The longest that it hesitates before each action. */
  thinkMs: number;
}

const anyOf = <Item>(items: readonly Item[]): Item => items[randomInt(items.length)]!;

/** Starts a bot, and gives the function that stops it. */
export async function startBot({ url, token, mode, thinkMs }: BotOptions): Promise<() => void> {
  const client = await connect(url, { token });
  let timer: NodeJS.Timeout | undefined;
  const think = (): void => {
    timer ??= setTimeout(
      () => {
        timer = undefined;
        // Things may have moved on meanwhile, and then the next push says what to do.
        nextStep(client, mode)?.catch(() => client.status === 'closed' || think());
      },
      thinkMs * (0.3 + 0.7 * Math.random()),
    );
  };
  for (const event of ['location', 'message', 'party', 'party.invites'] as const) {
    client.on(event, think);
  }
  think();
  return () => {
    client.close();
    clearTimeout(timer);
  };
}

function nextStep(client: Client, mode: string | undefined): Promise<unknown> | undefined {
  const { state, stage, match, plugins } = client.location ?? {};
  if (stage) return takeTurn(client, stage.name, stage.view);
  if (state === 'in-match') {
    const game = client.latest('message') as GameView | undefined;
    if (game?.matchId !== match!.id || game.moved.includes(client.player.id)) return undefined;
    return client.call('move', anyOf(MOVES));
  }
  if (state && state !== 'post-match' && state !== 'removed') return undefined;

  // A bot always offers a person a rematch.
  const poll = plugins?.rematch as PostMatchView | undefined;
  if (poll && poll.rematch !== 'off' && match!.players.some(({ id }) => !isBot(id))) {
    if (!poll.accepted.includes(client.player.id)) {
      return client.request('rematch.choose', { type: 'rematch' });
    }
    if (mode) return undefined;
  }
  return mode ? client.request('join', { mode }) : keepCompany(client);
}

function takeTurn(client: Client, stage: string, view: unknown): Promise<unknown> | undefined {
  if (stage === 'readyCheck') {
    return (view as ReadyCheckView).hasAccepted ? undefined : client.act({ type: 'accept' });
  }
  if (!(view as VetoView | DraftView).isMyTurn) return undefined;
  return stage === 'veto'
    ? client.act({ type: 'ban', option: anyOf((view as VetoView).remaining) })
    : client.act({ type: 'lock', option: anyOf((view as DraftView).available) });
}

async function keepCompany(client: Client): Promise<void> {
  const party = client.latest('party');
  const [invite] = client.latest('party.invites') ?? [];
  if (party && (invite || party.leaderId === client.player.id)) await client.request('party.leave');
  if (!invite) return;
  await client.request('party.accept', { groupId: invite.groupId });
  await client.request('party.setReady', { ready: true });
}
