import { idSchema, invalidOption, parseOptions, quote } from '@lobby-sdk/core/internal';
import { z } from 'zod';
import type { Stage, StageContext } from '../../stage-runner/stage.js';
import { Board, type DraftRules, type DraftState } from './draft-board.js';
import { scheduleOf, type PickOrder, type Schedule } from './draft-order.js';
import { optionList, parseAction, stageOptions, type StageOptions } from './rules.js';

/** What is picked in a {@link draft}, in which order, and what may be picked twice. */
export interface DraftOptions<
  Option extends string = string,
  Name extends string = string,
> extends StageOptions<Name> {
  /** The characters or loadouts: at most 1,000. */
  options: readonly Option[];
  /**
   * How many each team bans first. Teams ban in turn, and their players take turns to.
   * @defaultValue 0
   */
  bans?: number;
  /**
   * Who picks when. Teammates who follow one another pick at the same time.
   * @defaultValue `snake`
   */
  order?: PickOrder;
  /**
   * Within what no two players may have the same pick.
   * @defaultValue `match`, or `team` in a blind draft, where a refusal would give a pick away
   */
  unique?: 'match' | 'team' | false;
  /**
   * How long each turn lasts. Then a ban is forfeited, and a pick is made for the player: what they
   * hover if it is free, or else one drawn from the match's seed.
   * @defaultValue 30000
   */
  timeoutMs?: number;
}

/**
 * `hover` shows teammates an intended pick, at any time before it is locked. `lock` makes the pick,
 * by default of what is hovered.
 */
export type DraftAction<Option extends string = string> =
  | { type: 'ban'; option: Option }
  | { type: 'hover'; option: Option }
  | { type: 'lock'; option?: Option };

/** The picks and bans. They are in `match.stages`, under the name of the stage. */
export type DraftResult<Option extends string = string> = {
  /** Everyone's pick, by player id. */
  picks: Record<string, Option>;
  /** What was banned, in order. */
  bans: Option[];
  /** The players whose time ran out, so that their pick was made for them. */
  automatic: string[];
};

/** What one player sees of a draft. */
export type DraftView = {
  /** What is to be done now, and by those who have yet to do it. */
  turn: { action: 'ban' | 'lock'; playerIds: string[] };
  /** Whether this player is one of them. */
  isMyTurn: boolean;
  /** What is neither banned nor, as far as it binds this player, picked. */
  available: string[];
  /** What was banned, in order. */
  bans: readonly string[];
  /** Locked picks by player id. In a blind draft, only those of this player's team. */
  picks: Record<string, string>;
  /** What this player's team hovers, by player id. */
  hovers: Record<string, string>;
};

const MAX_SCHEDULES_KEPT = 64;

const optionsSchema = stageOptions('draft', 30_000).extend({
  options: optionList,
  bans: z.int().min(0).default(0),
  order: z
    .union([z.enum(['snake', 'alternate', 'blind']), z.array(z.int().min(0)).min(1)])
    .default('snake'),
  unique: z.literal(['match', 'team', false]).optional(),
});
const actionSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['ban', 'hover']), option: idSchema }),
  z.strictObject({ type: z.literal('lock'), option: idSchema.optional() }),
]);

/** Lets the teams ban, and then each player pick a character or a loadout. */
export function draft<const Option extends string, const Name extends string = 'draft'>(
  given: DraftOptions<Option, Name>,
): NoInfer<Stage<unknown, DraftAction<Option>, DraftResult<Option>, Name>> {
  const parsed = parseOptions(optionsSchema, given, 'draft options');
  const { name, options, bans, order, timeoutMs } = parsed;
  const isBlind = order === 'blind';
  const { unique = isBlind ? 'team' : 'match' } = parsed;
  const rules: DraftRules = { options: new Set(options), unique, isBlind, timeoutMs };

  const schedules = new Map<string, Schedule>();
  function boardOf(state: DraftState | undefined, context: StageContext): Board {
    const sizes = context.teams.map((team) => team.length);
    const key = sizes.join();
    if (!schedules.has(key)) {
      if (schedules.size === MAX_SCHEDULES_KEPT) schedules.clear();
      schedules.set(key, scheduleOf(sizes, bans, order));
    }
    return new Board(rules, schedules.get(key)!, context, state);
  }

  const stage: Stage<DraftState, DraftAction, DraftResult> = {
    name,
    check({ name: mode, capacity, teams = Array<number>(capacity).fill(1) }) {
      const picks = unique === 'match' ? capacity : unique ? Math.max(...teams) : 1;
      const needed = picks + bans * teams.length;
      if (options.length < needed) {
        throw invalidOption(
          'draft options.options',
          `The bans and picks of ${quote(mode)} need ${needed}, and it lists ${options.length}`,
        );
      }
      if (typeof order === 'string') return;
      if (new Set(order).size !== teams.length || Math.max(...order) >= teams.length) {
        throw invalidOption(
          'draft options.order',
          `It must name each team of ${quote(mode)}, from 0 to ${teams.length - 1}`,
        );
      }
    },
    start: (context) => boardOf(undefined, context).beginTurn(0),
    act(state, playerId, action, context) {
      const { type, option } = parseAction(actionSchema, action);
      const board = boardOf(state, context);
      return type === 'lock' ? board.lock(playerId, option) : board[type](playerId, option);
    },
    onTimeout: (state, context) => boardOf(state, context).timeOut(),
    view: (state, playerId, context) => boardOf(state, context).viewOf(playerId),
  };
  return stage as Stage<unknown, DraftAction<Option>, DraftResult<Option>, Name>;
}
