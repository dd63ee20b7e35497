import type { LobbyError, Partition, RecordRef, Transaction } from '@lobby-sdk/core';
import type { LobbyEvent } from '../events/stored.js';
import type { MatchedRoom } from '../matches/match.js';
import type { Plugin, PluginContext, PluginParts } from '../plugins/plugin.js';
import type { RoomRecord } from '../rooms/room.js';
import type { TicketRecord } from '../tickets/ticket.js';
import { LobbyIndex } from './indexes.js';
import type { Settings } from './settings.js';
import { defineTables, type Tables } from './tables.js';

/**
 * What every command of one lobby works with: the partition's transaction, seen as rooms, tickets
 * and matches. Outside a command only its reading methods may be used.
 */
export class LobbyTransaction {
  readonly index: LobbyIndex;
  readonly tables: Tables;
  /** The parts of plugins that run inside commits. */
  readonly extensions: PluginParts[] = [];
  /** By plugin name, those of them that have match hooks. */
  readonly matchHooks = new Map<string, PluginParts>();
  /** By mode, the name of the plugin that launches its matches. */
  readonly launchers = new Map<string, string>();
  readonly pluginContexts = new Map<Plugin, PluginContext>();
  partition!: Partition;
  base!: Transaction;

  constructor(
    readonly settings: Settings,
    /** Raises the `error` event on this process. */
    readonly report: (error: LobbyError) => void,
  ) {
    this.index = new LobbyIndex(settings.modes);
    this.tables = defineTables(this);
  }

  enter(base: Transaction): this {
    this.base = base;
    return this;
  }

  get now(): number {
    return this.base.now;
  }

  emit(event: LobbyEvent): void {
    this.base.emit(event);
  }

  room(roomId: string): RoomRecord | undefined {
    return this.partition.records.get(this.tables.rooms, roomId);
  }

  queued(ticketId: string): TicketRecord | undefined {
    return this.partition.records.get(this.tables.queue, ticketId);
  }

  /** The queued ticket or the room that holds a player. */
  placeOf(playerId: string): TicketRecord | RoomRecord | undefined {
    return this.index.players.get(playerId)?.value;
  }

  /** A match in any state, with its room as it was when the match last held it. */
  match(matchId: string): MatchedRoom | undefined {
    const { records } = this.partition;
    return (
      (this.index.matches.get(matchId) as RecordRef<MatchedRoom> | undefined)?.value ??
      records.get(this.tables.ended, matchId) ??
      records.get(this.tables.released, matchId)
    );
  }

  /** Stores a change to a match that has not ended, in its room or among the released. */
  putMatch(room: MatchedRoom): void {
    if (room.match.state === 'released') this.base.put(this.tables.released, room.match.id, room);
    else this.putRoom(room);
  }

  putRoom(room: RoomRecord): void {
    this.base.put(this.tables.rooms, room.id, room);
  }
}
