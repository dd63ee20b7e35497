import { access } from 'node:fs/promises';
import { resolve } from 'node:path';
import { LobbyError, messageOf } from '@lobby-sdk/core';
import type { SimulationConfig } from '../config/config.js';

const SIMULATION_KEYS = ['population', 'ratingSystem', 'respond', 'strategyFor'];

/** The configurations that a JavaScript, TypeScript or JSON file exports: one, or a list. */
export async function loadConfigs(path: string): Promise<SimulationConfig[]> {
  if (!/\.([cm]?[jt]s|json)$/i.test(path)) {
    const message = `${path} is no TypeScript, JavaScript or JSON file. To replay a log, write --tickets ${path}.`;
    throw new LobbyError('INVALID_FILE', message);
  }
  const { createJiti } = await import('jiti');
  const file = resolve(path);
  let exported: unknown;
  try {
    await access(file);
    exported = await createJiti(file, { fsCache: false, interopDefault: false }).import(file, {
      default: true,
    });
  } catch (cause) {
    throw new LobbyError('INVALID_FILE', `${path} could not be loaded: ${messageOf(cause)}`, {
      cause,
    });
  }
  const list: unknown[] = Array.isArray(exported) ? exported : [exported];
  return list.map((config, at) => {
    if (typeof config !== 'object' || config === null || Object.keys(config).length === 0) {
      const message = `${path} exports no configuration. Write: export default { lobby: { capacity: 2 } }.`;
      throw new LobbyError('INVALID_FILE', message);
    }
    const name = list.length > 1 ? `${path} ${at + 1}` : path;
    const isLobbyOptions = 'capacity' in config || 'modes' in config;
    if (!isLobbyOptions) return { name, ...config };
    const stray = SIMULATION_KEYS.find((key) => key in config);
    if (stray === undefined) return { name, lobby: config as SimulationConfig['lobby'] };
    const message = `${name} has "${stray}" among the lobby's options. Write: { lobby: { … }, ${stray} }.`;
    throw new LobbyError('INVALID_FILE', message);
  });
}

/** The one configuration of a file, or the default one. */
export async function loadConfig(path: string | undefined): Promise<SimulationConfig> {
  const [config, ...others] = path === undefined ? [{}] : await loadConfigs(path);
  if (config && others.length === 0) return config;
  throw new LobbyError(
    'INVALID_FILE',
    `${path} exports a list. Export one configuration, or use compare.`,
  );
}
