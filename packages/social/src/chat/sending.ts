import { idSchema, invalidInput, LobbyError, parseInput, quote } from '@lobby-sdk/core';
import { z } from 'zod';
import type { Membership } from '../channels/membership.js';
import { channels, channelSchema, hasRoster, isInbox } from '../channels/names.js';
import { checkIds } from '../part/ids.js';
import { applyFilter } from '../speech/filter.js';
import type { ChatMessage, ChatSendOptions } from './chat.js';
import type { Following } from './following.js';
import type { Listening } from './listening.js';
import type { Line } from './log.js';
import type { ChatSettings } from './options.js';
import type { Outbox } from './outbox.js';
import { Turns } from './turns.js';

const textSchema = z.string().min(1);
const sendSchema = z.strictObject({ id: idSchema.optional() });

/** Takes a message through every check, cheapest first, and into the outbox. */
export class Sending {
  /** Sends that wait for a join. They cannot hold the player's own turn, which the join needs. */
  private readonly early = new Turns();

  constructor(
    private readonly settings: ChatSettings,
    private readonly outbox: Outbox,
    private readonly turns: Turns,
    private readonly membership: Membership,
    private readonly listening: Pick<Listening, 'profiles' | 'flushed' | 'handOver'>,
    private readonly connected: ReadonlyMap<string, Following>,
  ) {}

  send(
    channel: string,
    from: string,
    text: string,
    options?: ChatSendOptions,
  ): Promise<ChatMessage> {
    parseInput(channelSchema, channel, 'channel');
    if (isInbox(channel)) {
      throw invalidInput('channel', 'It is an inbox. Write to it with sendDirect');
    }
    const line = this.lineOf(from, text, options);
    if (hasRoster(channel)) return this.sendAsMember(channel, line);
    const { filter, conduct } = this.settings;
    const isPlain = !filter && !conduct && this.turns.isFree(from);
    return isPlain ? this.outbox.add(channel, line) : this.vet(channel, line);
  }

  sendDirect(
    from: string,
    to: string,
    text: string,
    options?: ChatSendOptions,
  ): Promise<ChatMessage> {
    checkIds({ toId: to });
    const line = this.lineOf(from, text, options);
    const inbox = channels.inbox(to);
    return this.vet(inbox, line, this.requireWelcome(from, to), () => {
      this.listening.handOver(from);
      return this.listening.profiles.visit(from, inbox);
    });
  }

  // A connected player may speak in a new party or match before the news of it has come.
  private sendAsMember(channel: string, line: Line): Promise<ChatMessage> {
    const [from] = line;
    const send = () => this.vet(channel, line, this.membership.require(channel, from));
    const joining = this.connected.get(from)?.reach(channel);
    if (!joining && this.early.isFree(from)) return send();
    const started = this.early.take(from, async () => {
      await joining;
      return { sent: send() };
    });
    return started.then(({ sent }) => sent);
  }

  private lineOf(from: string, text: string, options: ChatSendOptions | undefined): Line {
    parseInput(idSchema, from, 'playerId');
    this.checkText(text, 'text');
    const id = options === undefined ? undefined : parseInput(sendSchema, options, 'options').id;
    this.listening.profiles.allowance?.take(from);
    return id === undefined ? [from, text] : [from, text, id];
  }

  private checkText(text: unknown, subject: string): string {
    const { length } = parseInput(textSchema, text, subject);
    const { maxLength } = this.settings;
    if (length <= maxLength) return text as string;
    const message = `${subject} has ${length} characters, and the limit is ${maxLength}. Shorten it.`;
    throw new LobbyError('MESSAGE_TOO_LONG', message, { details: { maxLength } });
  }

  // The checks of a player's messages run side by side, and only their entry takes turns.
  private async vet(
    channel: string,
    [from, text, id]: Line,
    right?: Promise<unknown>,
    prepare?: () => Promise<void>,
  ): Promise<ChatMessage> {
    const vetted = Promise.all([right, this.settings.conduct?.checkChat(from)]).then(async () => {
      const verdict = await applyFilter(this.settings, { channel, from, text });
      const filtered = verdict === text ? text : this.checkText(verdict, 'the filtered text');
      await prepare?.();
      return filtered;
    });
    vetted.catch(() => {});
    const [sent] = await this.turns.take(from, async () => {
      const final = await vetted;
      return [
        this.outbox.add(channel, id === undefined ? [from, final] : [from, final, id]),
      ] as const;
    });
    const message = await sent;
    await this.listening.flushed(channel);
    return message;
  }

  private async requireWelcome(from: string, to: string): Promise<void> {
    const { friends, directMessages } = this.settings;
    const [isWelcome, ...blocks] = await Promise.all([
      directMessages === 'anyone' || friends!.areFriends(to, from),
      ...[this.listening.profiles, friends].flatMap((list) => [
        list?.hasBlocked(to, from),
        list?.hasBlocked(from, to),
      ]),
    ]);
    if (isWelcome && !blocks.includes(true)) return;
    // One error for every cause, so that it does not give a block away.
    const message = `${quote(from)} cannot send direct messages to ${quote(to)}: they are not friends, or one has blocked the other.`;
    throw new LobbyError('DIRECT_REFUSED', message);
  }
}
