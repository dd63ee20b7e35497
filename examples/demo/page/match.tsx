import type { PublicMatch } from 'lobby-sdk';
import type { PostMatchView } from 'lobby-sdk/stages';
import { useLayoutEffect, useState } from 'preact/hooks';
import { BEATS, MOVES, pointsFor, ROUNDS, type GameView } from '../rules.js';
import { useAnswer, useSession } from './hooks.js';
import { Card, Name, sideOf, Step, Teams } from './pieces.js';

export function Play({ match }: { match: PublicMatch }) {
  const { client, attempt } = useSession();
  const [game, setGame] = useState<GameView>();
  useLayoutEffect(() => {
    client.call<GameView>('game').then(setGame, () => {});
    return client.on('message', (view) => setGame(view as GameView));
  }, [client.status]);
  if (!game) return <p class="hint">Loading the arena…</p>;

  const { id } = client.player;
  const noteOn = (playerId: string): string => {
    const last = game.lastRound[playerId];
    const told = last ? ` · last ${last.move} +${last.points}` : '';
    return `${game.heroes[playerId]}${told}${game.moved.includes(playerId) ? ' ✓' : ''}`;
  };
  return (
    <Step title={`Round ${game.round} of ${ROUNDS} in the ${game.arena}`} deadline={game.deadline}>
      <Teams match={match} scores={game.scores} noteOn={noteOn} />
      <p class="hint">
        {game.moved.includes(id)
          ? 'Waiting for the others.'
          : 'Choose a move. You score for each opponent that it beats.'}
      </p>
      <div class="cards">
        {MOVES.map((move) => (
          <Card
            title={move}
            note={`Beats ${BEATS[move]} for ${pointsFor(move, game.heroes[id]!, game.arena)}`}
            move={move}
            isOpen={!game.moved.includes(id)}
            onChoose={() => attempt(client.call('move', move))}
          />
        ))}
      </div>
    </Step>
  );
}

export function Result(props: { match: PublicMatch; poll?: PostMatchView; onDone(): void }) {
  const { match, poll } = props;
  const { client, attempt } = useSession();
  const summary = useAnswer(
    () => client.request('summaries.get', { matchId: match.id }),
    [client.latest('ladder.change'), client.status],
  );
  const { scores = [] } = match.result!;
  const own = sideOf(match, client.player.id);
  const title = ['Defeat', 'Draw', 'Victory'][1 + Math.sign(scores[own]! - scores[1 - own]!)]!;
  const { before, after } = summary?.rankChange ?? {};
  const [from, to] = [before, after].map((rank) => Math.round(rank?.points ?? 0)) as [
    number,
    number,
  ];
  const isOpen = poll?.rematch === 'open';
  const hasAsked = poll?.accepted.includes(client.player.id);

  function done(): void {
    if (isOpen) client.request('rematch.choose', { type: 'decline' }).catch(() => {});
    props.onDone();
  }
  return (
    <Step title={title} deadline={isOpen ? poll.deadline : undefined}>
      <Teams
        match={match}
        scores={scores}
        noteOn={(id) => (isOpen && poll.accepted.includes(id) ? 'wants a rematch' : '')}
      />
      {after && (
        <div class="figures" id="rating">
          <p>
            <b class={to < from ? 'down' : 'up'}>
              {to < from ? '−' : '+'}
              {Math.abs(to - from)}
            </b>{' '}
            rating
          </p>
          <p>
            <b>
              {from} → {to}
            </b>{' '}
            points
          </p>
          <p>
            <b>
              {after.tier} {after.division}
            </b>{' '}
            rank
          </p>
        </div>
      )}
      {summary?.bestPlayer && (
        <p class="hint">
          Best player: <Name id={summary.bestPlayer} />
        </p>
      )}
      <div class="row">
        {isOpen && (
          <button
            class="primary"
            aria-disabled={hasAsked}
            onClick={() => attempt(client.request('rematch.choose', { type: 'rematch' }))}
          >
            {hasAsked ? 'Waiting for the others' : 'Rematch'}
          </button>
        )}
        <button onClick={done}>Back to the lobby</button>
      </div>
    </Step>
  );
}
