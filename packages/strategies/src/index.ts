/**
 * Who plays with whom: ways to fill rooms, and rules over one searcher.
 * @module @lobby-sdk/strategies
 */
export { allOf } from './rules/all-of.js';
export { bestMatch, type BestMatchOptions } from './rules/best-match.js';
export { keepApart, platforms, type PlatformsOptions } from './rules/keep-apart.js';
export { latencyRegion, type LatencyRegionOptions } from './rules/latency-region.js';
export { partyRules, type PartyRulesOptions } from './rules/party-rules.js';
export { preferTeammates, qualityWeights } from './rules/preferences.js';
export { roleQueue } from './rules/role-queue.js';
export type * from './rules/rule.js';
export { skillWindow, type SkillWindowOptions } from './rules/skill-window.js';
export { priorityFirst } from './placement/priority-first.js';
export { roundRobin } from './placement/round-robin.js';
