export { CommandProvider, type CommandProviderOptions } from './command/command-provider.js';
export { suspendMachines, type LocalSystem } from './process/machine.js';
export { ProcessProvider, type ProcessProviderOptions } from './process/process-provider.js';
export type { MachineOrder, Provider, Providers } from './provider.js';
export { startProvisioner, type ProvisionerOptions } from './start.js';
