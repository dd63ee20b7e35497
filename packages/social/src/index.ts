export type { PartOptions } from './part/options.js';
export type { Part, PlayerDataHolder } from './part/part.js';
