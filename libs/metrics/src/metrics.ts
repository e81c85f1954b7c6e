import { collectDefaultMetrics, Gauge as PrometheusGauge, Registry } from 'prom-client';
import type { RegionLog } from '#libs/log';
import type { Gauge, Level } from './gauge.js';
import { countCommands, logGauges } from './log-metrics.js';
import { stateGauges } from './state-gauges.js';

export const PROMETHEUS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** A scrape matters most during an outage, so it does not wait long for what is down. */
const READ_PATIENCE_MS = 3000;

/** Prometheus rejects gauges that are named like counters, and the rest are nonsense until the first sample. */
const UNWANTED = /^nodejs_(active_\w+_total|eventloop_lag_(min|mean|stddev)_seconds)$/;

let ofProcess: Registry | undefined;

/** Begun by the first scrape, since watching the event loop wakes an idle process. */
function processRegistry(): Registry {
  if (ofProcess) return ofProcess;
  const register = (ofProcess = new Registry());
  collectDefaultMetrics({ register });
  for (const { name } of register.getMetricsAsArray()) if (UNWANTED.test(name)) register.removeSingleMetric(name);
  return register;
}

async function readInTime(gauge: Gauge): Promise<Level> {
  let timer: NodeJS.Timeout | undefined;
  try {
    const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), READ_PATIENCE_MS)));
    return await Promise.race([gauge.read(), late]);
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** Calls that overlap share one reading, so however many scrape, a slow server is asked once. */
function shared(gauge: Gauge): Gauge {
  let reading: Promise<Level> | undefined;
  const begin = async (): Promise<Level> => gauge.read();
  return { ...gauge, read: () => (reading ??= begin().finally(() => (reading = undefined))) };
}

/** One service's metrics, and those of its process. */
export class Metrics {
  private readonly registry = new Registry();

  constructor(version: string, assertReady: () => Promise<void>) {
    this.addGauges([
      { name: 'drover_build_info', help: "Drover's version", label: 'version', read: () => new Map([[version, 1]]) },
      {
        name: 'drover_ready',
        help: '1 if the readiness route would answer 200',
        read: () => assertReady().then(() => 1),
        otherwise: 0,
      },
    ]);
  }

  /** Adds what every service with a replica can tell. */
  addRegion(log: RegionLog): void {
    countCommands(log, this.registry);
    this.addGauges([...logGauges(log), ...stateGauges(log)]);
  }

  addGauges(gauges: readonly Gauge[]): void {
    for (const gauge of gauges.map(shared)) {
      const { name, help, label } = gauge;
      new PrometheusGauge({
        name,
        help,
        labelNames: label ? [label] : [],
        registers: [this.registry],
        async collect(): Promise<void> {
          const level = (await readInTime(gauge)) ?? gauge.otherwise;
          this.reset();
          if (level === undefined) this.remove({});
          else if (typeof level === 'number') this.set(level);
          else for (const [value, count] of level) this.labels(value).set(count);
        },
      });
    }
  }

  /** In Prometheus's text format. */
  text(): Promise<string> {
    return this.everything().metrics();
  }

  values(): ReturnType<Registry['getMetricsAsJSON']> {
    return this.everything().getMetricsAsJSON();
  }

  private everything(): Registry {
    return Registry.merge([this.registry, processRegistry()]);
  }
}
