import { skillWindow, type LobbyOptions } from 'lobby-sdk';
import { readyCheck } from 'lobby-sdk/stages';

export const CAPACITY = 4;

/** Seats at once, seats from a search while the `join` is pending, and seats through a stage. */
export const MODES = ['casual', 'ranked', 'checked'] as const;

export const lobbyOptions = {
  name: 'chaos',
  capacity: CAPACITY,
  modes: {
    casual: { rooms: 20 },
    ranked: { teams: 2, strategy: skillWindow() },
    // Longer than a run, so that the audit can count any removal as a loss.
    checked: { stages: [readyCheck({ timeoutMs: 3_600_000 })] },
  },
  // The audit reads back every match and removal.
  historySize: 1_000_000,
  historyMs: 3_600_000,
} satisfies LobbyOptions;
