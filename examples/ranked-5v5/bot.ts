import { setTimeout as sleep } from 'node:timers/promises';
import type { StageView } from 'lobby-sdk';
import type { DraftView, ReadyCheckView, VetoView } from 'lobby-sdk/stages';
import { afterMatch, lobby, pool } from './matchmaker.js';

const THINK_MS = 20;
// Somebody else was quicker, and the next look shows what to do instead.
const RACES = ['NOT_YOUR_TURN', 'OPTION_TAKEN', 'NOT_IN_STAGE', 'INVALID_ACTION', 'UNKNOWN_OPTION'];

const anyOf = (options: string[]) => options[Math.floor(Math.random() * options.length)]!;

/** Queues, plays a match and its rematch, and goes home. All that it knows comes from `locate`. */
export async function runBot(id: string, { dodges = false } = {}): Promise<void> {
  await lobby.enqueue({ id, pings: { eu: 20, us: 140 } });
  const entered = new Set<string>();
  for (let asked = false; ; await sleep(THINK_MS)) {
    const { state, stage, match } = (await lobby.locate(id))!;
    if (state === 'removed' || (state === 'post-match' && entered.size === 2)) return;
    if (stage) {
      await takeTurn(id, stage, dodges).catch((error: { code: string }) => {
        if (!RACES.includes(error.code)) throw error;
      });
    } else if (state === 'in-match' && !entered.has(match!.id)) {
      await connect(id);
      entered.add(match!.id);
    } else if (state === 'post-match' && !asked) {
      await afterMatch.choose(id, { type: 'rematch', swapSides: true });
      asked = true;
    }
  }
}

async function takeTurn(id: string, { name, view }: StageView, dodges: boolean): Promise<void> {
  if (name === 'readyCheck') {
    const { hasAccepted } = view as ReadyCheckView;
    if (!hasAccepted) await lobby.act(id, dodges ? { type: 'decline' } : { type: 'accept' });
  } else if (name === 'veto') {
    const { isMyTurn, remaining } = view as VetoView;
    if (isMyTurn) await lobby.act(id, { type: 'ban', option: anyOf(remaining) });
  } else {
    const { isMyTurn, turn, available } = view as DraftView;
    if (isMyTurn) await lobby.act(id, { type: turn.action, option: anyOf(available) });
  }
}

async function connect(id: string): Promise<void> {
  const { token, connection } = await pool.token(id);
  const { url } = connection as { url: string };
  const { ok } = await fetch(url, { headers: { authorization: `Bearer ${token}` } });
  if (!ok) throw new Error(`The game server refused ${id}.`);
}
