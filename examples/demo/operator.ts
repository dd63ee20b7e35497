import type { Lobby } from 'lobby-sdk';

/** What the operator's view shows. It is for staff: a real game puts it behind their login. */
export interface Overview {
  /** The ids of those who can be invited. */
  people: string[];
  connected: number;
  modes: {
    mode: string;
    waiting: number;
    matches: number;
    waitP50Ms: number;
    waitP95Ms: number;
    /** The mean, from 0 to 1. */
    quality: number;
  }[];
  rooms: { id: string; mode: string; phase: string; playerIds: string[]; quality: number }[];
}

export async function overview(lobby: Lobby): Promise<Pick<Overview, 'modes' | 'rooms'>> {
  const [{ modes, gauges }, { rooms }] = await Promise.all([lobby.metrics(), lobby.status()]);
  const located = await Promise.all(rooms.map((room) => lobby.locate(room.players[0]?.id ?? '')));
  return {
    modes: modes.map(({ mode, counts, waitMs, quality }) => ({
      mode,
      waiting: gauges.find((gauge) => gauge.mode === mode)!.queueDepth,
      matches: counts.matchesStarted,
      waitP50Ms: waitMs.p50,
      waitP95Ms: waitMs.p95,
      quality: quality.sum / (quality.count || 1),
    })),
    rooms: rooms.map(({ id, mode, players }, i) => ({
      id,
      mode,
      phase: located[i]?.stage?.name ?? 'playing',
      playerIds: players.map((player) => player.id),
      quality: located[i]?.match?.quality?.score ?? 0,
    })),
  };
}
