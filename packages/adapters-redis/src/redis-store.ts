import { randomBytes } from 'node:crypto';
import { LobbyError, type Commit, type CommitResult, type Reading } from '@lobby-sdk/core';
import type { ReadRequest, Store } from '@lobby-sdk/core';
import { decodeLog, decodePage, decodeResult, encodeCommit } from './layout/encoding.js';
import { commitPrefixOf, quoted, type WireResult } from './layout/encoding.js';
import { channelSuffix, keyOf, logKeyOf } from './layout/keys.js';
import { partitionScript, type Script } from './layout/script.js';
import type { Connection } from './servers/connection.js';
import { reasonOf, storeError } from './servers/errors.js';
import type { Primary } from './servers/primary.js';
import { Router } from './servers/router.js';
import { nameOf } from './settings/endpoint.js';
import { settingsOf, type RedisStoreOptions, type Settings } from './settings/options.js';
import { Watchers } from './watchers.js';

const MAX_ATTEMPTS = 6;

/**
 * Keeps partitions in Redis 7 or later: one server, Sentinel or Cluster. It connects on first use,
 * with at most two connections to each primary, and those do not hold an idle process open. Share
 * one store among all of a process's lobbies.
 * @throws A `LobbyError` with the code `INVALID_OPTION`, which names the wrong field.
 */
export function redisStore(options: RedisStoreOptions): Store {
  const store = new RedisStore(settingsOf(options));
  // Only these are handed out, so that logging a store can never print its password.
  return {
    address: store.address,
    read: (partition, request) => store.read(partition, request),
    commit: (partition, commit) => store.commit(partition, commit),
    watch: (partition, listener) => store.watch(partition, listener),
    close: () => store.close(),
  };
}

/** The script's reply, and which command of which connection got it. */
interface ScriptReply {
  readonly reply: unknown;
  readonly primary: Primary;
  readonly connection: Connection;
  readonly order: number;
  readonly willWait: boolean;
}

class RedisStore implements Store {
  readonly address: string;
  private readonly prefix: string;
  private readonly commitPrefix = commitPrefixOf(randomBytes(9).toString('base64url'));
  private readonly script: Script;
  private readonly router: Router;
  private readonly watchers: Watchers;
  private isClosed = false;

  constructor(settings: Settings) {
    this.address = settings.endpoint.seeds.map(nameOf).join(',');
    this.prefix = settings.prefix;
    this.script = partitionScript(settings);
    this.router = new Router(settings, {
      subscriberOpened: (connection) => this.watchers.listenOn(connection),
      subscriberClosed: () => this.watchers.resubscribe(),
      moved: () => this.watchers.resubscribe(),
    });
    this.watchers = new Watchers(this.router, channelSuffix(settings.db), this.commitPrefix);
  }

  async read(partition: string, request: ReadRequest): Promise<Reading> {
    const isLog = request.kind === 'log';
    const args = [request.kind, isLog ? request.afterSeq : (request.cursor ?? '0')];
    const answer = await this.run(keyOf(this.prefix, partition), args, false);
    const reading = (isLog ? decodeLog : decodePage)(answer.reply as string);
    // A commit that no replica has yet could be lost in a failover. The read waits for replication,
    // or a pending join could resolve on a match that then disappears.
    const hasNewCommits = reading.head && (!isLog || reading.head.seq !== request.afterSeq);
    if (hasNewCommits) await answer.primary.replicated(answer.connection, answer.order);
    return reading;
  }

  async commit(partition: string, commit: Commit): Promise<CommitResult> {
    const key = keyOf(this.prefix, partition);
    const { seq, id } = commit.head;
    const head = JSON.stringify(commit.head);
    const listening = this.watchers.isSubscribed(key) ? '1' : '0';
    const args = [
      commit.drop ? 'drop' : 'commit',
      quoted(commit.parent),
      seq,
      quoted(id),
      head,
      commit.writer === undefined ? '' : quoted(commit.writer),
      listening,
      encodeCommit(this.commitPrefix, commit, head),
    ];
    const { reply, primary, connection, order, willWait } = await this.run(key, args, true);
    const result = decodeResult(reply as WireResult);
    if (primary.mayHaveReplicas) await primary.replicated(connection, order);
    // A refusal that shows an earlier copy of this commit is an acknowledgement too.
    if (result.committed || (result.commits?.[0]?.head ?? result.head)?.id === id) {
      if (willWait) this.run(key, ['announce', seq, listening], false).catch(() => {});
      this.watchers.notify(key, commit);
    }
    return result;
  }

  watch(partition: string, listener: (commit?: Commit) => void): () => void {
    return this.isClosed ? () => {} : this.watchers.add(keyOf(this.prefix, partition), listener);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.watchers.close();
    this.router.close();
  }

  private async run(
    key: string,
    args: (string | number)[],
    isWrite: boolean,
  ): Promise<ScriptReply> {
    if (this.isClosed) {
      const message = `the store for Redis at ${this.address} was closed. Close a store only after the lobbies that use it.`;
      throw new LobbyError('STORE_CLOSED', message);
    }
    let primary = this.router.known(key) ?? (await this.router.find(key));
    let asking = false;
    let isCached = true;
    // A command is sent again only after a redirection or NOSCRIPT, which prove that it did not
    // run.
    for (let attempt = 1; ; attempt++) {
      try {
        const connection = primary.commands.ready ?? (await primary.commands.connect());
        primary.check(connection, isWrite);
        if (asking) connection.send('asking', []).catch(() => {});
        const call = [isCached ? this.script.sha : this.script.source, '2', key, logKeyOf(key)];
        const willWait = primary.replicasNeeded > 0;
        const words = call.concat(args as string[], willWait ? '1' : '0');
        const sent = connection.send(isCached ? 'evalsha' : 'eval', words);
        const order = connection.sent;
        return { reply: await sent, primary, connection, order, willWait };
      } catch (error) {
        const reason = reasonOf(error);
        const redirection = this.router.redirect(primary, reason);
        if (reason.startsWith('READONLY')) primary.commands.disconnect();
        if (attempt === MAX_ATTEMPTS || !(redirection || reason.startsWith('NOSCRIPT'))) {
          throw storeError(primary.address, error);
        }
        if (redirection) ({ primary, asking } = redirection);
        else isCached = false;
      }
    }
  }
}
