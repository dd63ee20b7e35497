import type { Overview } from '../operator.js';
import { isBot, nameOf } from '../rules.js';
import { MODES } from './pieces.js';

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function Operator({ overview }: { overview: Overview | undefined }) {
  const { modes = [], rooms = [], connected = 0 } = overview ?? {};
  const hasPerson = (room: Overview['rooms'][number]): number =>
    Number(!room.playerIds.every(isBot));
  const row = (label: string, cell: (mode: Overview['modes'][number]) => string | number) => (
    <tr>
      <th scope="row">{label}</th>
      {modes.map((mode) => (
        <td>{cell(mode)}</td>
      ))}
    </tr>
  );
  return (
    <aside class="panel operator" aria-label="Operator’s view">
      <div class="row spread">
        <h3>Operator’s view</h3>
        <small>{connected} connected</small>
      </div>
      <table>
        <thead>
          <tr>
            <td />
            {modes.map(({ mode }) => (
              <th scope="col">{MODES[mode]}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {row('Tickets waiting', (mode) => mode.waiting)}
          {row('Matches started', (mode) => mode.matches)}
          {row('Median wait', (mode) => seconds(mode.waitP50Ms))}
          {row('95th percentile', (mode) => seconds(mode.waitP95Ms))}
          {row('Mean quality', (mode) => percent(mode.quality))}
        </tbody>
      </table>
      <div class="row spread">
        <h3>Rooms ({rooms.length})</h3>
        <small>match quality</small>
      </div>
      <ul>
        {rooms
          .toSorted((a, b) => hasPerson(b) - hasPerson(a))
          .map((room) => (
            <li key={room.id} class={hasPerson(room) ? 'room own' : 'room'}>
              <small class="tag">{room.phase === 'readyCheck' ? 'ready?' : room.phase}</small>
              <bdi>{room.playerIds.map(nameOf).join(', ')}</bdi>
              {room.quality > 0 && (
                <meter
                  value={room.quality}
                  aria-label="Match quality"
                  title={percent(room.quality)}
                />
              )}
            </li>
          ))}
      </ul>
    </aside>
  );
}
