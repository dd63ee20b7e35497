// Serves a lobby's metrics to Prometheus. Run it, then: curl http://127.0.0.1:9464/metrics
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import { createLobby, exportMetrics, skillWindow } from 'lobby-sdk';

const lobby = createLobby({ capacity: 2, strategy: skillWindow() });

const exporter = new PrometheusExporter({ preventServerStart: true });
const provider = new MeterProvider({ readers: [exporter] });
exportMetrics(lobby, provider.getMeter('lobby'));

const server = createServer((request, response) =>
  exporter.getMetricsRequestHandler(request, response),
);
await once(server.listen(Number(process.env.PORT ?? 9464), '127.0.0.1'), 'listening');

// Some players, so that there is something to see. The last has nobody near, and waits.
for (const [at, rating] of [1510, 1540, 1820, 1790, 2600].entries()) {
  await lobby.enqueue({ id: `player-${at}`, rating });
}
await lobby.tick();
console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/metrics`);
