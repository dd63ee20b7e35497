import { chatPart } from './chat.js';
import { Choices } from './choices.js';
import { clansPart } from './clans.js';
import { conductPart } from './conduct.js';
import { finderPart } from './finder.js';
import { friendsPart } from './friends.js';
import { ladderPart } from './ladder.js';
import { lobbyPart } from './lobby.js';
import type { Part, PartContext } from './part.js';
import { partiesPart } from './parties.js';
import { rematchPart, serversPart, summariesPart } from './stages.js';
import { voicePart } from './voice.js';

/** The lobby's part of the protocol, and that of each service that the gateway was given. */
export function partsOf(context: PartContext): Part[] {
  const { settings, report } = context;
  const { parties, clans, friends, finder, chat, voice, conduct, ladder } = settings;
  const { servers, summaries, rematch } = settings;
  const choices = new Choices(settings, report);
  return [
    lobbyPart(context, choices),
    parties && partiesPart(parties, choices),
    clans && clansPart(clans),
    friends && friendsPart(friends, report),
    finder && finderPart(finder),
    chat && chatPart(chat, settings.namedChannels.chat, report),
    voice && voicePart(voice, settings),
    conduct && conductPart(conduct),
    ladder && ladderPart(ladder, context),
    servers && serversPart(servers),
    summaries && summariesPart(summaries),
    rematch && rematchPart(rematch),
  ].filter((part) => part !== undefined);
}
