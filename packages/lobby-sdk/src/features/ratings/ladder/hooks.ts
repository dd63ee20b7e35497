import type { Rating } from '@lobby-sdk/core';
import type {
  AdmitContext,
  AdmittedTicket,
  Outcome,
  OutcomeContext,
  TicketChanges,
} from '../../../index.js';
import type { Home } from './home.js';
import { recordDodge, recordEvidence, recordResult, records } from './profile.js';
import { aged, inSeason } from './record.js';
import type { Rules } from './rules.js';
import { judge, judgeForfeit, ratingOn, type Verdict } from './verdict.js';

/** A free-for-all may have hundreds of sides, and metrics need few labels. */
const MEASURED_SIDES = 10;

/** Puts each player's rating in each ranked mode on a ticket, once their last result is in. */
export async function admit(
  rules: Rules,
  home: Home,
  { players, modes }: AdmittedTicket,
  context: AdmitContext,
): Promise<TicketChanges | undefined> {
  if (!modes.some((mode) => home.isRanked(mode))) return undefined;
  await context.settleOutcomes();
  const byPlayer = await Promise.all(
    players.map((player) =>
      home.inProfile(player.id, (tx) =>
        modes.map((mode): Rating | undefined => {
          if (!home.isRanked(mode)) return undefined;
          const record = tx.get(records, mode);
          return record
            ? aged(rules, inSeason(rules, record, tx.now), tx.now)
            : ratingOn(rules, player);
        }),
      ),
    ),
  );
  return { byMode: modes.map((_, mode) => byPlayer.map((ratings) => ratings[mode])) };
}

/** Applies a result, a forfeit or a dodge to each profile that has not had it yet. */
export async function applyOutcome(
  rules: Rules,
  home: Home,
  outcome: Outcome,
  context: OutcomeContext,
): Promise<void> {
  const { type, match } = outcome;
  const { delivery, plugin: lobby } = context;
  if (!home.isRanked(match.mode)) return;
  if (type === 'dodge' && match.rated && rules.dodges) {
    await Promise.all(
      outcome.playerIds.map((id) =>
        home.inProfile(id, (tx) => recordDodge(tx, rules, id, outcome, delivery)),
      ),
    );
  }
  const verdicts = verdictsOf(rules, outcome);
  const record = type === 'result' && !match.rated ? recordEvidence : recordResult;

  const receipts = await Promise.all(
    verdicts.map(async (verdict) => {
      const { playerId, team } = verdict;
      const receipt = await home.inProfile(playerId, (tx) => record(tx, rules, verdict, delivery));
      if (receipt.delta !== undefined) {
        const side = team < MEASURED_SIDES ? String(team) : 'other';
        lobby?.measure(`${rules.name}:ratingChange`, receipt.delta, { mode: match.mode, side });
      }
      return receipt;
    }),
  );
  // Both players of a pair raise the same flag.
  const flags = new Map(
    receipts.flatMap((receipt) => receipt.flags).map((flag) => [JSON.stringify(flag), flag]),
  );
  // Of several deliveries only one is first at the first profile, so only that one tells the news.
  const isNews = match.rated && (receipts[0]?.isFirst ?? false);
  if (!lobby || (!isNews && flags.size === 0)) return;
  await lobby.run((tx) => {
    if (isNews)
      lobby.commands.emit(tx, `${rules.name}:rated`, {
        matchId: match.id,
        mode: match.mode,
        playerIds: verdicts.map(({ playerId }) => playerId),
      });
    if (flags.size === 0 || !tx.once(delivery)) return;
    for (const flag of flags.values()) lobby.commands.emit(tx, `${rules.name}:${flag.type}`, flag);
  });
}

function verdictsOf(rules: Rules, { type, match, at, playerIds }: Outcome): Verdict[] {
  const forfeited = new Set(match.forfeited);
  if (type === 'abandon' || type === 'no-show')
    return playerIds.flatMap((id) => (forfeited.has(id) ? judgeForfeit(rules, match, id, at) : []));
  const ranks = type === 'result' && match.result?.ranks;
  // Thrown matches soon make one side so sure a favourite that they are unrated. They still tell.
  const isWeighed = match.rated || (rules.boosting && match.quality?.forced);
  if (!ranks || !isWeighed) return [];
  return judge(rules, match, ranks, at).filter(({ playerId }) => !forfeited.has(playerId));
}
