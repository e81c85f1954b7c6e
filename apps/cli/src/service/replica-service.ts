import type { RegionLog } from '#libs/log';
import type { Gauge } from '#libs/metrics';
import type { Service } from './run-service.js';

export function writerGauge({ state }: RegionLog, instance: string): Gauge {
  return {
    name: 'drover_is_writer',
    help: '1 on the writer, and 0 on a standby',
    read: () => Number(state.position.writer?.instance === instance),
  };
}

/** A service that needs only the log. It is ready while its replica keeps up, be it a standby or not. */
export function replicaService(log: RegionLog, gauges: readonly Gauge[] = []): Service {
  return {
    assertReady: () => log.caughtUp(),
    measure(metrics): void {
      metrics.addRegion(log);
      metrics.addGauges(gauges);
    },
  };
}
