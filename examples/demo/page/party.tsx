import { nameOf } from '../rules.js';
import { useSession } from './hooks.js';
import { Name } from './pieces.js';

export function Party({ people }: { people: string[] }) {
  const { client, attempt } = useSession();
  const party = client.latest('party');
  const me = party?.members.find(({ id }) => id === client.player.id);
  const isLeader = !party || party.leaderId === client.player.id;
  const hasRoom = !party || party.members.length < party.maxSize;
  const others = isLeader && hasRoom ? people.filter((id) => id !== client.player.id) : [];

  async function invite(playerId: string): Promise<void> {
    if (!party) await client.request('party.create');
    await client.request('party.invite', { playerId });
  }
  async function accept(groupId: string): Promise<void> {
    if (party) await client.request('party.leave');
    await client.request('party.accept', { groupId });
  }
  return (
    <section class="panel party" aria-label="Party">
      <h3>Party</h3>
      {!party && <p class="hint">Invite someone to play doubles. Another tab is another player.</p>}
      <ul>
        {party?.members.map(({ id, ready }) => (
          <li key={id} class="row spread member">
            <Name id={id} />
            <small>{id === party.leaderId ? 'leader' : ready ? 'ready' : 'not ready'}</small>
          </li>
        ))}
        {client.latest('party.invites')?.map(({ groupId, from }) => (
          <li key={groupId} class="row spread">
            <span>
              <Name id={from} /> invites you
            </span>
            <span class="row">
              <button class="primary" onClick={() => attempt(accept(groupId))}>
                Join
              </button>
              <button onClick={() => attempt(client.request('party.decline', { groupId }))}>
                No thanks
              </button>
            </span>
          </li>
        ))}
        {others.map((id) => (
          <li key={`other ${id}`} class="row spread">
            <Name id={id} />
            <button aria-label={`Invite ${nameOf(id)}`} onClick={() => attempt(invite(id))}>
              {party?.invited.includes(id) ? 'Invited' : 'Invite'}
            </button>
          </li>
        ))}
      </ul>
      <div class="row">
        {me && !isLeader && (
          <button
            class={me.ready ? '' : 'primary'}
            onClick={() => attempt(client.request('party.setReady', { ready: !me.ready }))}
          >
            {me.ready ? 'Not ready' : 'Ready'}
          </button>
        )}
        {party && (
          <button onClick={() => attempt(client.request('party.leave'))}>Leave the party</button>
        )}
      </div>
    </section>
  );
}
