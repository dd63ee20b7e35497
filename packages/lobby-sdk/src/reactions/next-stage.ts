import { startMatch } from '../commands/matches/start.js';
import { askStage, takeStep } from '../commands/stages/steps.js';
import { withMatch } from '../model/matches/match.js';
import { tables } from '../model/tables.js';
import type { LobbyTransaction } from '../model/transaction.js';

/** Starts the first of a match's stages that has no result yet or, if there is none, the match. */
export function runNextStage(tx: LobbyTransaction, matchId: string): void {
  const before = tx.match(matchId);
  // The command that filled the room may have gone on to cancel its match.
  if (before?.match.state !== 'preparing') return;
  const next = tx.settings.modes
    .get(before.mode)!
    .stages.find(({ name }) => !Object.hasOwn(before.match.stages ?? {}, name));
  // Those in a hosted room chose each other, so there is nothing to hide.
  const anonymous = (next?.anonymous && before.hostedUntil === undefined) || undefined;
  const room = anonymous === before.match.anonymous ? before : withMatch(before, { anonymous });
  if (room !== before) tx.putRoom(room);
  if (!next) return startMatch(tx, room);
  const { name } = next;
  const step = askStage(tx, room, name, undefined, (stage, context) => stage.start(context));
  if ('state' in step || 'result' in step) return takeStep(tx, room, name, undefined, step);
  // The stage called the match off as it started. That is left to a deadline that is due at once.
  // Cancelling here would free seats and fill another room, so a stage that calls off every match
  // could go through the whole queue in one transaction.
  const record = { name, state: null, setAt: tx.now, dueAt: tx.now, ending: step };
  tx.put(tables.stages, room.match.id, record);
}
