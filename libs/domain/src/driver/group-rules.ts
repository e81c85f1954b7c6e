import { quote } from '../jobspec/format.js';
import { isRecord } from '../jobspec/lenient.js';
import type { Report } from '../jobspec/report.js';
import type { GroupSpec } from '../jobspec/spec.js';
import { merged } from './fields.js';

/** These belong to whoever owns the network namespace, which in a bridge is the group. */
const OWN_NETWORK_SETTINGS = ['hostname', 'network_aliases', 'ipv4_address', 'ipv6_address', 'mac_address', 'port_map'];

/** What a container's settings must agree on with its group's network. */
export function checkContainerNetworks(
  { Networks: [network], Tasks }: Pick<GroupSpec, 'Networks' | 'Tasks'>,
  outer: Report,
): void {
  const labels = new Set(
    [...(network?.ReservedPorts ?? []), ...(network?.DynamicPorts ?? [])].map((port) => port.Label),
  );
  for (const { Name, Config } of Tasks.filter((task) => task.Driver === 'docker')) {
    const report = outer.within('task', Name).within('config');
    const portMap = merged(Config.port_map);
    const named = [...[Config.ports ?? []].flat().map(String), ...(isRecord(portMap) ? Object.keys(portMap) : [])];
    for (const label of named.filter((each) => !labels.has(each) && !each.includes('${'))) {
      report.warn(`the group's network has no port ${quote(label)}, so nothing is published for it`);
    }
    if (network?.Mode !== 'bridge') continue;
    if (Config.network_mode && Config.network_mode !== 'bridge') {
      report.warn("network_mode takes the task out of the group's bridge network, where the group's ports lead");
      continue;
    }
    for (const setting of OWN_NETWORK_SETTINGS.filter((each) => Config[each])) {
      report.warn(`${setting} is ignored with mode = "bridge", where the group's network block decides`);
    }
  }
}
