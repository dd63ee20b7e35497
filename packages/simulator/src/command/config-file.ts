import { access } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf } from '@lobby-sdk/core/internal';
import type { SimulationConfig } from '../config/config.js';
import { configSchema } from '../config/schema.js';
import { invalidFile } from '../files/invalid-file.js';

const SIMULATION_KEYS = ['population', 'ratingSystem', 'respond', 'strategyFor'];

/** The configurations that a JavaScript, TypeScript or JSON file exports: one, or a list. */
export async function loadConfigs(path: string): Promise<SimulationConfig[]> {
  const list = [await defaultExportOf(path)].flat();
  return list.map((config, at) => toConfig(config, list.length > 1 ? `${path} ${at + 1}` : path));
}

/** The one configuration of a file, or the default one. */
export async function loadConfig(path: string | undefined): Promise<SimulationConfig> {
  const [config, ...others] = path === undefined ? [{}] : await loadConfigs(path);
  if (config && others.length === 0) return config;
  throw invalidFile(`${path} exports a list. Export one configuration, or use compare.`);
}

async function defaultExportOf(path: string): Promise<unknown> {
  if (!/\.([cm]?[jt]s|json)$/i.test(path)) {
    throw invalidFile(
      `${path} is no TypeScript, JavaScript or JSON file. To replay a log, write --tickets ${path}.`,
    );
  }
  const { createJiti } = await import('jiti');
  const file = resolve(path);
  try {
    await access(file);
    const jiti = createJiti(file, { fsCache: false, interopDefault: false });
    return await jiti.import(file, { default: true });
  } catch (cause) {
    throw invalidFile(`${path} could not be loaded: ${messageOf(cause)}`, { cause });
  }
}

function toConfig(exported: unknown, name: string): SimulationConfig {
  const keys = typeof exported === 'object' ? Object.keys(exported ?? {}) : [];
  if (keys.includes('capacity') || keys.includes('modes')) {
    const stray = SIMULATION_KEYS.find((key) => keys.includes(key));
    if (stray === undefined) return { name, lobby: exported as SimulationConfig['lobby'] };
    throw invalidFile(
      `${name} has "${stray}" among the lobby's options. Write: { lobby: { … }, ${stray} }.`,
    );
  }
  if (keys.includes('enqueue'))
    throw invalidFile(`${name} exports a lobby. Export the options that createLobby is given.`);
  if (keys.some((key) => key in configSchema.shape)) return { name, ...(exported as object) };
  throw invalidFile(
    `${name} has no configuration as its default export. Write: export default { lobby: { capacity: 2 } }.`,
  );
}
