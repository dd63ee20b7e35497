import type { PublicMatch, StageView } from 'lobby-sdk';
import type { DraftView, ReadyCheckView, VetoView } from 'lobby-sdk/stages';
import { ARENAS, HEROES } from '../rules.js';
import { useSession } from './hooks.js';
import { Card, Step, Teams } from './pieces.js';

interface Props {
  stage: StageView;
  match: PublicMatch;
}

export function Stage(props: Props) {
  const Current = { readyCheck: ReadyCheck, veto: Veto, draft: Draft }[props.stage.name]!;
  return <Current {...props} />;
}

function ReadyCheck({ stage }: Props) {
  const { client, attempt } = useSession();
  const { accepted, total, hasAccepted } = stage.view as ReadyCheckView;
  return (
    <Step title="Match found" deadline={stage.deadline}>
      <div class="pips" aria-hidden="true">
        {Array.from({ length: total }, (_, i) => (
          <i class={i < accepted ? 'on' : ''} />
        ))}
      </div>
      <p class="hint">
        {accepted} of {total} have accepted.
      </p>
      <div class="row">
        <button
          class="primary"
          aria-disabled={hasAccepted}
          onClick={() => hasAccepted || attempt(client.act({ type: 'accept' }))}
        >
          {hasAccepted ? 'Accepted' : 'Accept'}
        </button>
        <button onClick={() => attempt(client.act({ type: 'decline' }))}>Decline</button>
      </div>
    </Step>
  );
}

function Veto({ stage, match }: Props) {
  const { client, attempt } = useSession();
  const { remaining, isMyTurn } = stage.view as VetoView;
  return (
    <Step
      title={isMyTurn ? 'Ban an arena' : 'The other side bans an arena'}
      deadline={stage.deadline}
    >
      <Teams match={match} />
      <div class="cards">
        {Object.entries(ARENAS).map(([option, move]) => (
          <Card
            title={option}
            note={remaining.includes(option) ? `${move} wins +1` : 'Banned'}
            move={move}
            isOpen={isMyTurn && remaining.includes(option)}
            isGone={!remaining.includes(option)}
            onChoose={() => attempt(client.act({ type: 'ban', option }))}
          />
        ))}
      </div>
    </Step>
  );
}

function Draft({ stage, match }: Props) {
  const { client, attempt } = useSession();
  const { available, picks, turn, isMyTurn } = stage.view as DraftView;
  const arena = (match.stages!.veto as { choice: string }).choice;
  return (
    <Step title={isMyTurn ? 'Draft your hero' : 'Others are drafting'} deadline={stage.deadline}>
      <Teams
        match={match}
        noteOn={(id) => picks[id] ?? (turn.playerIds.includes(id) ? 'choosing…' : '')}
      />
      <p class="hint">
        The arena is {arena}, where {ARENAS[arena]} wins one point more.
      </p>
      <div class="cards">
        {Object.entries(HEROES).map(([option, move]) => (
          <Card
            title={option}
            note={available.includes(option) ? `${move} wins +1` : 'Taken'}
            move={move}
            isOpen={isMyTurn && available.includes(option)}
            isGone={!available.includes(option)}
            onChoose={() => attempt(client.act({ type: 'lock', option }))}
          />
        ))}
      </div>
    </Step>
  );
}
