import { stopAllTasks } from '#apps/agent';
import type { LocalSystem, Providers } from '#apps/provisioner';
import { endProcess, identify } from '../dev/process-identity.js';
import { driverVariablesOf, type DriverFlags } from '../flags/drivers.js';
import { scriptsOf, type ScriptFlags } from '../flags/scripts.js';
import { droverScript } from '../installation.js';
import type { Lifetime } from './lifetime.js';

export interface ProviderFlags extends ScriptFlags, DriverFlags {
  readonly address?: readonly string[];
  readonly processDir?: string;
}

export const localSystem: LocalSystem = {
  drover: [process.execPath, droverScript],
  identify,
  // An agent's store survives this, and a stopped process obeys nothing else.
  kill: (identity) => endProcess(identity, 'SIGKILL'),
  stopAllTasks,
};

/** Opens the providers that the flags enable, for as long as `lifetime` lasts. */
export async function openProvidersFor(lifetime: Lifetime, flags: ProviderFlags): Promise<Providers> {
  const { CommandProvider, ProcessProvider } = await import('#apps/provisioner');
  const { processDir: directory, scriptTimeout: timeoutMs } = flags;
  const shared = { addresses: flags.address ?? [], signal: lifetime.signal };
  const scripts = scriptsOf(flags);
  const system = { ...localSystem, agentVariables: driverVariablesOf(flags) };
  const local = directory ? await ProcessProvider.open({ ...shared, directory, system }) : undefined;
  if (local) lifetime.keep({ failed: new Promise(() => undefined), stop: () => local.close() });
  return { process: local, command: scripts && new CommandProvider({ ...shared, scripts, timeoutMs }) };
}
