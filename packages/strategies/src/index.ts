export { allOf } from './rules/all-of.js';
export { keepApart, platforms, type PlatformsOptions } from './rules/keep-apart.js';
export { latencyRegion, type LatencyRegionOptions } from './rules/latency-region.js';
export { partyRules, type PartyRulesOptions } from './rules/party-rules.js';
export { preferTeammates, qualityWeights } from './rules/preferences.js';
export { roleQueue } from './rules/role-queue.js';
export type * from './rules/rule.js';
export { skillWindow, type SkillWindowOptions } from './rules/skill-window.js';
