import { connect, type Client } from '@lobby-sdk/gateway/client';
import type { PostMatchView } from 'lobby-sdk/stages';
import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../operator.js';
import { Chat } from './chat.js';
import { SessionContext, useEvents, usePoll, useSession } from './hooks.js';
import { Play, Result } from './match.js';
import { Operator } from './operator.js';
import { Party } from './party.js';
import { Name } from './pieces.js';
import { Home, Queue } from './queue.js';
import { Stage } from './stages.js';

// Kept for the tab only: a reload resumes, and another tab is another player.
const savedToken = (): string | null => sessionStorage.getItem('token');
const sentence = (error: Error): string =>
  error.message.replace(/^[A-Z_]+: (.)/, (_all, first) => first.toUpperCase());

function App() {
  const [client, setClient] = useState<Client>();
  const [isResuming, setResuming] = useState(savedToken() !== null);
  const [problem, setProblem] = useState('');
  const overview = usePoll<Overview>(700, async () => {
    const response = await fetch('/overview', {
      headers: { authorization: `Bearer ${savedToken()}` },
    });
    return response.json();
  });

  function attempt(request: Promise<unknown>): void {
    setProblem('');
    request.catch((error) => setProblem(sentence(error)));
  }
  async function enter(token: string): Promise<void> {
    const connected = await connect(`ws://${location.host}`, { token });
    sessionStorage.setItem('token', token);
    connected.on('status', (status) => {
      if (status !== 'closed') return;
      sessionStorage.removeItem('token');
      setProblem(sentence(connected.error!));
      setClient(undefined);
    });
    setClient(connected);
  }
  async function signIn(name: string): Promise<void> {
    const response = await fetch(`/sign-in?${new URLSearchParams({ name })}`, { method: 'POST' });
    const { token, error } = await response.json();
    if (error) throw new Error(error);
    await enter(token);
  }
  useEffect(() => {
    if (!isResuming) return;
    void enter(savedToken()!)
      .catch(() => sessionStorage.removeItem('token'))
      .then(() => setResuming(false));
  }, []);

  return (
    <>
      <header class="row spread">
        <h1>
          Skirmish <small>a lobby-sdk demo</small>
        </h1>
        {client && <Name id={client.player.id} />}
      </header>
      <main>
        <p role="alert" class="problem">
          {problem}
        </p>
        {client ? (
          <SessionContext.Provider value={{ client, attempt }}>
            <Signed people={overview?.people ?? []} />
          </SessionContext.Provider>
        ) : (
          isResuming || <SignIn onName={(name) => attempt(signIn(name))} />
        )}
      </main>
      <Operator overview={overview} />
    </>
  );
}

function SignIn({ onName }: { onName(name: string): void }) {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onName(new FormData(event.target as HTMLFormElement).get('name') as string);
  }
  return (
    <form class="panel arena step" onSubmit={submit}>
      <h2>
        <label for="name">Pick a name</label>
      </h2>
      <p class="hint">Queue against bots, or open a second tab and form a party with yourself.</p>
      <div class="row">
        <input id="name" name="name" maxLength={40} autocomplete="off" required autofocus />
        <button class="primary">Enter the lobby</button>
      </div>
    </form>
  );
}

function Signed({ people }: { people: string[] }) {
  const { client } = useSession();
  useEvents(client, 'location', 'status', 'party', 'party.invites', 'ladder.change');
  const [dismissedId, dismiss] = useState('');
  const { state, stage, match, plugins } = client.location ?? {};

  function current() {
    if (stage) return <Stage stage={stage} match={match!} />;
    if (state === 'queued' || state === 'seated') return <Queue />;
    if (state === 'loading') return <p class="hint">Loading the arena…</p>;
    if (state === 'in-match') return <Play match={match!} />;
    if (!match?.result || match.id === dismissedId) return <Home />;
    return (
      <Result
        match={match}
        poll={plugins?.rematch as PostMatchView}
        onDone={() => dismiss(match.id)}
      />
    );
  }
  return (
    <>
      {client.status === 'reconnecting' && (
        <p role="status" class="problem">
          Reconnecting…
        </p>
      )}
      <section class="panel arena" aria-label="Match">
        {current()}
      </section>
      <Party people={people} />
      <Chat />
    </>
  );
}

render(<App />, document.body);
