import { LobbyError } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import type { LobbyState } from '../state.js';
import type { Stage } from './stage.js';

export function findStage(lobby: LobbyState, mode: string, name: string): Stage | undefined {
  return lobby.settings.modes.get(mode)?.stages.find((other) => other.name === name);
}

export function stageNamed(lobby: LobbyState, mode: string, name: string): Stage {
  const stage = findStage(lobby, mode, name);
  if (stage) return stage;
  const message = `this process has no stage ${quote(name)} in the mode ${quote(mode)}. Give every process the same stages.`;
  throw new LobbyError('UNKNOWN_STAGE', message);
}
