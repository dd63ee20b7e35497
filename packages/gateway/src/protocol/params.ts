import { idSchema } from '@lobby-sdk/core';
import { z } from 'zod';

export const nothing = z.strictObject({});
/** Names another player. The one who acts is always the session's. */
export const otherPlayer = z.strictObject({ playerId: idSchema });
export const aMode = z.strictObject({ mode: idSchema.optional() });
export const aMatch = z.strictObject({ matchId: idSchema });
export const aGroup = z.strictObject({ groupId: idSchema });
export const aChannel = z.strictObject({ channel: z.string() });
