import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { freePort, until } from '../../support/cluster.js';
import type { DevRunner } from '../../support/dev-runner.js';
import { checkout, DroverProcess } from '../../support/drover-process.js';
import { scrape } from '../../support/scrape.js';
import type { Operator } from '../testing/operator.js';

const statusOf = async (url: string): Promise<number> => (await fetch(url)).status;

function namesInAlerts(): string[] {
  const { groups } = parse(readFileSync(join(checkout, 'examples/alerts.yml'), 'utf8'));
  return groups.flatMap(({ rules }) => rules.flatMap(({ expr }) => expr.match(/\b(drover|nodejs|process)_\w+/g) ?? []));
}

export function watching(operator: Operator, stack: 'embedded' | 'kafka'): void {
  const dev = (): DevRunner => operator.cluster.runner as DevRunner;
  const logOf = (service: string): string =>
    readFileSync(join(dev().dataDir, 'logs', `${stack === 'kafka' ? service : 'services'}.log`), 'utf8');

  test('the API is live and ready, and the nomad CLI reads its metrics', async () => {
    const { cluster } = operator;
    expect([await statusOf(`${cluster.url}/health/live`), await statusOf(`${cluster.url}/health/ready`)]).toEqual([
      200, 200,
    ]);
    expect((await cluster.nomad('operator', 'metrics', '-json')).stdout).toContain('"Name": "drover_drains_active"');
    const { stdout } = await cluster.nomad('operator', 'metrics', '-format', 'prometheus');
    expect(stdout).toContain('# TYPE drover_commit_latency_seconds histogram');
  });

  test("a write's id is in its answer, the API's log and the writer's, and its content is in neither", async () => {
    const body = JSON.stringify({ Items: { password: 'open-sesame' } });
    const answer = await operator.cluster.request('/v1/var/traced', { method: 'PUT', body });
    const commandId = answer.headers.get('X-Drover-Command-Id');
    const index = Number(answer.headers.get('X-Nomad-Index'));
    for (const [service, msg] of [
      ['api', 'A command was answered'],
      ['reconciler', 'Committed'],
    ] as const) {
      const lines = () =>
        logOf(service)
          .split('\n')
          .filter((line) => line.includes(`"${commandId}"`) && line.includes(msg));
      expect(JSON.parse(await until(() => lines()[0]))).toMatchObject({ commandId, index, outcome: 'accepted' });
      expect(logOf(service)).not.toContain('open-sesame');
    }
  });

  if (stack === 'embedded') return;

  test('each service has a health port, and every metric that the alerts name is served', async () => {
    const { brokers, databaseUrl } = dev().state;
    const ports = [await freePort(), await freePort(), await freePort(), await freePort()];
    const services = [
      ['reconciler', '--instance=standby'],
      ['drainer'],
      ['provisioner'],
      ['api', `--port=${await freePort()}`, `--database-url=${databaseUrl}`],
    ].map(
      (args, at) => new DroverProcess([...args, `--kafka-brokers=${brokers?.join()}`, `--health-port=${ports[at]}`]),
    );
    try {
      const served = new Set<string>();
      for (const [at, service] of services.entries()) {
        const url = `http://127.0.0.1:${ports[at]}`;
        await service.until('readiness', async () => (await statusOf(`${url}/health/ready`)) === 200);
        expect(await statusOf(`${url}/health/live`)).toBe(200);
        const samples = await until(async () => {
          const all = await scrape(`${url}/metrics`);
          return (
            all.drover_ready === 1 &&
            all.drover_replica_lag_records === 0 &&
            (at < 3 || all.drover_inbox_lag_records === 0) &&
            all
          );
        });
        for (const series of Object.keys(samples)) served.add(series.replace(/\{.*/, ''));
      }
      expect(namesInAlerts().length).toBeGreaterThan(10);
      expect(namesInAlerts().filter((name) => !served.has(name))).toEqual([]);
    } finally {
      await Promise.all(services.map((service) => service.signal('SIGTERM')));
    }
  });
}
