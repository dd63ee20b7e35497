import { LobbyError } from '@lobby-sdk/core';

const OLDEST_VERSION = 7;

/** What the store needs to know from a server's `INFO`. */
export interface ServerInfo {
  /** Differs for each run of each server. */
  readonly runId: string | undefined;
  readonly isCluster: boolean;
  readonly isReplica: boolean;
  /** Replicas that have loaded the data and acknowledge writes. */
  readonly replicas: number;
  /** Why the store must not use this server. */
  readonly refusal: LobbyError | undefined;
}

export function parseServerInfo(info: string, address: string): ServerInfo {
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}:(.*)$`, 'm').exec(info)?.[1];
  return {
    runId: field('run_id'),
    isCluster: field('cluster_enabled') === '1',
    isReplica: field('role') === 'slave',
    replicas: info.match(/^slave\d+:.*state=online,offset=[1-9]/gm)?.length ?? 0,
    refusal: refusalOf(field, address),
  };
}

function refusalOf(
  field: (name: string) => string | undefined,
  address: string,
): LobbyError | undefined {
  const version = field('redis_version') ?? '';
  if (parseInt(version) < OLDEST_VERSION) {
    const message = `Redis at ${address} is version ${version}. Use ${OLDEST_VERSION}.0 or later.`;
    return new LobbyError('STORE_UNSUPPORTED', message);
  }
  if (field('redis_mode') === 'sentinel') {
    const message = `${address} is a Sentinel. Write its URL as redis+sentinel://host:port/name.`;
    return new LobbyError('INVALID_OPTION', message);
  }
  // The volatile policies can take only logs, and a process that misses the log reloads.
  const policy = field('maxmemory_policy');
  if (!policy?.startsWith('allkeys') || field('maxmemory') === '0') return undefined;
  return new LobbyError(
    'UNSAFE_EVICTION',
    `Redis at ${address} has maxmemory-policy ${policy}, so it may delete a lobby when it is short of memory. Set noeviction or a volatile policy, or use another server.`,
  );
}
