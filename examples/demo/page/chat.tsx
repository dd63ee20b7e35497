import type { Pushes } from '@lobby-sdk/gateway/client';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSession } from './hooks.js';
import { Name } from './pieces.js';

const HALL = 'hall';
const labelOf = (channel: string): string => /^@(\w+):/.exec(channel)?.[1] ?? 'everyone';

export function Chat() {
  const { client, attempt } = useSession();
  const [lines, setLines] = useState<Pushes['chat'][]>([]);
  const [wanted, setWanted] = useState('everyone');
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    attempt(client.request('chat.join', { channel: HALL, after: 0 }));
    return client.on('chat', (line) =>
      setLines((old) => [...old, line].sort((a, b) => a.at - b.at).slice(-100)),
    );
  }, []);
  useLayoutEffect(() => log.current!.scrollTo(0, log.current!.scrollHeight), [lines]);

  const party = client.latest('party');
  const match = client.location?.state === 'in-match' ? client.location.match : undefined;
  const channels = [HALL, party && `@party:${party.id}`, match && `@match:${match.id}`].flatMap(
    (name) => name ?? [],
  );
  const channel = channels.find((name) => labelOf(name) === wanted) ?? HALL;

  function send(event: SubmitEvent): void {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const field = form.elements.namedItem('text') as HTMLInputElement;
    attempt(client.request('chat.send', { channel, text: field.value }));
    field.value = '';
  }
  return (
    <section class="panel chat" aria-label="Chat">
      <h3>Chat</h3>
      <div ref={log} role="log" aria-label="Messages" tabIndex={0}>
        {lines.map((line) => (
          <p key={`${line.channel} ${line.seq} ${line.at}`}>
            {line.channel !== HALL && <small class="tag">{labelOf(line.channel)}</small>}{' '}
            <Name id={line.from} /> <bdi>{line.text}</bdi>
          </p>
        ))}
      </div>
      <form class="row" onSubmit={send}>
        <select
          aria-label="Send to"
          value={labelOf(channel)}
          onChange={(event) => setWanted(event.currentTarget.value)}
        >
          {channels.map((name) => (
            <option>{labelOf(name)}</option>
          ))}
        </select>
        <input name="text" aria-label="Message" maxLength={200} autocomplete="off" required />
        <button>Send</button>
      </form>
    </section>
  );
}
