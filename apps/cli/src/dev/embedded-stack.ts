import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import pino, { type Logger } from 'pino';
import type { Providers } from '#apps/provisioner';
import { federationOf } from '../flags/region.js';
import type { VariablesKeys } from '../flags/variables-key.js';
import { version } from '../installation.js';
import { logCommits } from '../service/command-log.js';
import { logDestination } from '../service/log-destination.js';
import { openProvidersFor } from '../service/providers.js';
import { openLogFor } from '../service/region-log.js';
import { reloadOnHangUp } from '../service/reload.js';
import { openLog } from './child.js';
import type { Dev } from './context.js';
import { apiUrl } from './flags.js';
import { startLocalNodes } from './local-nodes.js';
import { devVariablesKeys } from './variables-key.js';

interface Parts {
  readonly providers: Providers;
  readonly keys: VariablesKeys | undefined;
  readonly logger: Logger;
}

async function startServices(
  { flags, access, listener, lifetime, directory }: Dev,
  { providers, keys, logger }: Parts,
): Promise<void> {
  const { authoritativeRegion, peers } = federationOf(flags);
  const source = {
    directory: directory.history('embedded'),
    region: flags.region,
    snapshotEveryCommits: flags.snapshotEvery,
  };
  const log = await openLogFor(lifetime, source, logger.child({ name: 'log' }));
  const shared = (name: string): { log: typeof log; logger: Logger } => ({ log, logger: logger.child({ name }) });

  logCommits(log, hostname(), logger.child({ name: 'reconciler' }));
  const { startReconciler } = await import('#apps/reconciler');
  const timing = { nodeTimeoutMs: flags.nodeTimeout, collectAfterMs: flags.collectAfter };
  lifetime.keep(
    await startReconciler({ ...shared('reconciler'), instance: hostname(), authoritativeRegion, ...timing }),
  );

  const { startDrainer } = await import('#apps/drainer');
  lifetime.keep(await startDrainer(shared('drainer')));

  const { startProvisioner } = await import('#apps/provisioner');
  lifetime.keep(await startProvisioner({ ...shared('provisioner'), providers }));

  const { startApi } = await import('#apps/api');
  const database = { directory: directory.database('embedded') };
  const listening = { ...listener, port: flags.port };
  lifetime.keep(
    await startApi({
      ...shared('api'),
      ...listening,
      ...access,
      database,
      variablesKeys: keys?.read,
      authoritativeRegion,
      peers,
      version,
    }),
  );
}

/** Starts the services in this process, on the file log and PGlite, and the local nodes. */
export async function startEmbeddedStack(dev: Dev): Promise<void> {
  const keys = devVariablesKeys(dev);
  mkdirSync(dev.directory.history('embedded'), { recursive: true });
  const { fd } = openLog(dev.directory.logFile('services'));
  const logger = pino({ level: dev.flags.logLevel }, logDestination(fd));
  reloadOnHangUp(dev.lifetime, dev.listener.tls?.files, logger.child({ name: 'api' }));
  const local = { address: [apiUrl(dev.flags)], processDir: dev.directory.members };
  // Not raced with the end, since it starts members that the stop must then find.
  const providers = await openProvidersFor(dev.lifetime, { ...dev.flags, ...local });
  // The services cannot be interrupted while they start, and need not be: they are safe to kill.
  await Promise.race([
    Promise.all([startLocalNodes(dev), startServices(dev, { providers, keys, logger })]),
    dev.lifetime.ended,
  ]);
}
