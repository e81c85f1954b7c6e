import { processLaunch } from '#libs/domain';
import { ownerOf } from '../accounts.js';
import { openDirectories } from '../directories.js';
import type { Driver } from '../driver.js';
import { enterNetwork, holdProcess, nameBinds } from './hold.js';
import { asAccount } from './process-run.js';
import { becomeUser, newMountNamespace, stayAsParent } from './stages.js';

export const rawExecDriver: Driver = {
  attributes: {},
  async hold(request, network) {
    const { context } = request;
    const owner = await ownerOf(context.task);
    if (owner) await openDirectories(context, owner);
    const names = network
      ? nameBinds(request, network).map((bind) => ({ ...bind, type: 'none', options: 'bind' }))
      : [];
    const enter = network ? [...enterNetwork(network), ...newMountNamespace(names), ...stayAsParent()] : [];
    const confinement = owner || network ? { enter, become: owner ? becomeUser(owner) : [] } : undefined;
    const launch = processLaunch(asAccount(context, owner));
    return holdProcess(request, { driver: 'raw_exec', launch, confinement, network });
  },
};
