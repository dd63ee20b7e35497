import { max, mean } from 'd3-array';
import type { LobbyOptions } from 'lobby-sdk';
import { largestParty, layoutsOf, modesOf, roleNamesOf } from '../config/modes.js';
import type { Population } from '../config/schema.js';
import { DEFAULT_START, HOUR_MS, type Arrival, type Person } from './arrival.js';
import { arrivalTimes } from './daily-curve.js';
import { RandomStream } from './random-stream.js';
import { roleDealer } from './roles.js';

const PARTY_SIZES = [70, 20, 6, 2, 2];
const PLAYERS_PER_HOUR = 7200;
const PATIENCE_MS = 300_000;
const VISITS_PER_ACCOUNT = 10;
const USUAL_WAIT_MS = 120_000;
const LAST_MILE_MS = 15;
/** How far an established rating is from the truth, as a share of the deviation of skill. */
const RATING_ERROR = 0.25;
/** How alike friends are, as the correlation of their skills. */
const LIKENESS = 0.85;

/** People who always queue together. */
type Party = Pick<Arrival, 'people' | 'mode' | 'region'>;

/** Makes exactly `players` arrivals of players, in parties that every one of the lobbies can take. */
export function generate(
  population: Population,
  lobbies: readonly LobbyOptions[],
  seed: number,
): Arrival[] {
  const { players, dailyCurve, patienceMs = PATIENCE_MS } = population;
  const { playersPerHour = Math.max(PLAYERS_PER_HOUR, players / 24) } = population;
  const wanted = accountsFor(population, playersPerHour);
  const newParty = partyMaker(population, lobbies, new RandomStream(seed, 'accounts'));
  const parties: Party[] = [];
  for (let accounts = 0; accounts < wanted;) {
    parties.push(newParty());
    accounts += parties.at(-1)!.people.length;
  }

  const rng = new RandomStream(seed, 'arrivals');
  const visits: Party[] = [];
  // Taking turns keeps a party's visits as far apart as they can be.
  for (let left = players; left > 0;) {
    const party = parties[visits.length % parties.length]!;
    visits.push(
      party.people.length > left ? { ...party, people: party.people.slice(0, left) } : party,
    );
    left -= party.people.length;
  }
  const times = arrivalTimes(visits.length, (players / playersPerHour) * HOUR_MS, dailyCurve, rng);
  return visits.map(({ people, mode, region }, visit) => ({
    at: DEFAULT_START + times[visit]!,
    people,
    mode,
    region,
    patienceMs: rng.patienceMs(patienceMs, times[visit]!),
  }));
}

function accountsFor(population: Population, playersPerHour: number): number {
  const { players, visitsPerAccount, dailyCurve, matchMs } = population;
  if (visitsPerAccount) return players / visitsPerAccount;
  const peakPerHour = (playersPerHour * max(dailyCurve)!) / mean(dailyCurve)!;
  const busyAtOnce = (peakPerHour * (matchMs + USUAL_WAIT_MS)) / HOUR_MS;
  return Math.min(players, Math.max(players / VISITS_PER_ACCOUNT, busyAtOnce));
}

function partyMaker(
  population: Population,
  lobbies: readonly LobbyOptions[],
  rng: RandomStream,
): () => Party {
  const { skill, newcomers, smurfs, roles, regions, partySizes } = population;
  const modes = lobbies.flatMap((lobby) => [...modesOf(lobby)]);
  const named = [...new Set(modes.map(([name]) => name))].filter((name) => name !== undefined);
  const modeWeights = population.modes
    ? Object.entries(population.modes)
    : (named.length > 0 ? named : [undefined]).map((name) => [name, 1] as const);

  const habitsIn = (mode: string | undefined) => {
    const hosts = modes.filter(([name]) => name === undefined || name === mode);
    const largest = Math.min(...hosts.map(([, options]) => largestParty(options)));
    const weights = partySizes ?? PARTY_SIZES.slice(0, largest);
    return {
      mode,
      pickSize: rng.picker(weights.map((weight, at) => [at + 1, weight])),
      layouts: hosts.map(([, options]) => layoutsOf(options)).find(({ length }) => length > 0),
    };
  };
  const pickMode = rng.picker(modeWeights.map(([mode, weight]) => [habitsIn(mode), weight]));
  const pickRegion = rng.picker(Object.entries(regions).map(([name, { share }]) => [name, share]));
  const knownRoles = new Set(roleNamesOf(lobbies));
  let accounts = 0;

  function newPerson(level: number, region: string, roles: string[] | undefined): Person {
    const draw = rng.uniform();
    const kind = draw < smurfs ? 'smurf' : draw < smurfs + newcomers ? 'newcomer' : 'established';
    const own = Math.sqrt(1 - LIKENESS) * rng.normal();
    const standing = own + (kind === 'smurf' ? 2 : Math.sqrt(LIKENESS) * level);
    const truth = skill.mean + skill.deviation * standing;
    const deviation =
      kind === 'established' ? Math.max(1e-3, RATING_ERROR * skill.deviation) : undefined;
    const lastMileMs = LAST_MILE_MS * Math.exp(0.5 * rng.normal());
    const pings = Object.entries(regions[region]!.pings);
    return {
      id: `player-${++accounts}`,
      skill: truth,
      rating: deviation && truth + deviation * rng.normal(),
      deviation,
      kind,
      pings: Object.fromEntries(pings.map(([to, ms]) => [to, Math.round(ms + lastMileMs)])),
      roles,
    };
  }

  return () => {
    const { mode, pickSize, layouts = [] } = pickMode();
    const [region, level, size] = [pickRegion(), rng.normal(), pickSize()];
    const nextRoles = roles && roleDealer({ popularity: roles, layouts, knownRoles, size }, rng);
    return {
      mode,
      region,
      people: Array.from({ length: size }, () => newPerson(level, region, nextRoles?.())),
    };
  };
}
