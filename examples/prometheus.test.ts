import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';

it('serves the lobby’s metrics in Prometheus’s format', async () => {
  const example = spawn(process.execPath, ['--import', 'tsx', 'examples/prometheus.ts'], {
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void example.kill());
  const [url] = await once(example.stdout, 'data');

  const page = await (await fetch(String(url).trim())).text();
  const lines = page.replace(/,?otel_scope_\w+="[^"]*"/g, '').split('\n');
  expect(lines).toEqual(
    expect.arrayContaining([
      'lobby_matches_started_total{mode="default"} 2',
      'lobby_queue_depth{mode="default"} 1',
      'lobby_rooms{mode="default",state="in-progress"} 2',
      'lobby_wait_seconds_bucket_total{mode="default",band="1750..2000",le="+Inf"} 2',
      'lobby_quality_count_total{mode="default"} 2',
      'lobby_store_conflicts_total{} 0',
    ]),
  );
});
