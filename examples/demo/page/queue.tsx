import { useAnswer, usePoll, useSession } from './hooks.js';
import { MODES, Step } from './pieces.js';

const WIDEST = 400;
const REASONS: Record<string, string> = {
  dodged: 'You did not accept, so you left the queue.',
  banned: 'You were banned, so you left the queue.',
  'party-dodged': 'Someone in your party did not accept, so you left the queue.',
  disconnected: 'You were away for too long, and lost your place.',
  expired: 'No match was found in time.',
};

export function Home() {
  const { client } = useSession();
  return (
    <Step title="Find a match">
      <p class="hint">
        {REASONS[client.location?.reason ?? ''] ??
          'Ban an arena, draft a hero, and outguess the other side in three rounds.'}
      </p>
      <ModeButtons />
    </Step>
  );
}

function ModeButtons() {
  const { client } = useSession();
  const party = client.latest('party');
  if (party && party.leaderId !== client.player.id) {
    return <p>Your party’s leader chooses the match. Say that you are ready below.</p>;
  }
  return (
    <div class="cards two">
      <ModeButton mode="duel" note="One against one" />
      <ModeButton mode="doubles" note="Two against two" />
    </div>
  );
}

function ModeButton({ mode, note }: { mode: string; note: string }) {
  const { client, attempt } = useSession();
  const rank = useAnswer(() => client.request('ladder.standing', { mode }), [])?.rank;
  const queue = () =>
    attempt(client.request(client.latest('party') ? 'party.queue' : 'join', { mode }));
  return (
    <button class={`card ${mode}`} onClick={queue}>
      <i class="emblem" />
      <strong>{MODES[mode]}</strong>
      <small>{note}</small>
      <small>
        {rank ? `${rank.tier} ${rank.division} · ${Math.round(rank.points)}` : 'Unranked'}
      </small>
    </button>
  );
}

export function Queue() {
  const { client, attempt } = useSession();
  const why = usePoll(400, () => client.explain());
  const reach = why?.window ?? 0;
  return (
    <Step title="Looking for a fair match">
      <div class="window" aria-hidden="true">
        <div style={{ width: `${Math.min(100, (100 * reach) / WIDEST)}%` }} />
      </div>
      <div class="figures">
        <p>
          <b>{Math.floor((why?.waitedMs ?? 0) / 1000)} s</b> waited
        </p>
        <p>
          <b id="window">±{Math.round(reach)}</b> rating window
        </p>
        <p>
          <b>
            {why?.compatible ?? 0} of {why?.needed ?? 0}
          </b>{' '}
          players in reach
        </p>
      </div>
      <p class="hint" id="why">
        {why?.message}
      </p>
      <button onClick={() => attempt(client.leave())}>Leave the queue</button>
    </Step>
  );
}
