import { quote } from './format.js';
import type { GroupInput, PortInput } from './input.js';
import { MAX_PORTS } from './limits.js';
import { checkName, isPrintable } from './names.js';
import type { Report } from './report.js';
import type { GroupSpec, NetworkSpec, PortSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

export const HIGHEST_PORT = 65_535;

function parsePort(input: PortInput, kind: 'static' | 'dynamic', outer: Report): PortSpec {
  const { Label = '', Value = 0, To = 0 } = input;
  const report = outer.within('port', Label);
  reportUnsupported('port', input, report);
  if (Label.includes('=')) report.refuse('label may not contain "=", since it names environment variables');
  if (kind === 'dynamic' && Value !== 0)
    report.warn('the Value of a dynamic port is ignored; list it under ReservedPorts to keep it');
  return {
    Label: checkName('label', Label, report),
    Value: kind === 'static' ? report.inRange('static', Value, 1, HIGHEST_PORT) : 0,
    To: report.inRange('to', To, -1, HIGHEST_PORT),
    HostNetwork: 'default',
  };
}

function parseNamespace(
  networks: NonNullable<GroupInput['Networks']>,
  report: Report,
): Pick<NetworkSpec, 'Mode' | 'Hostname' | 'DNS'> {
  const Mode = networks.some((network) => network.Mode?.toLowerCase() === 'bridge') ? 'bridge' : 'host';
  const Hostname = networks.find((network) => network.Hostname)?.Hostname ?? '';
  if (Hostname && Mode !== 'bridge') report.refuse('network hostname needs mode = "bridge"');
  const { Servers = [], Searches = [], Options = [] } = networks.find((network) => network.DNS)?.DNS ?? {};
  const words = [...Servers, ...Searches, ...Options];
  // Each becomes a word of a line in /etc.
  for (const word of [Hostname, ...words].filter((each) => /\s/.test(each) || !isPrintable(each))) {
    report.refuse(`network hostname and dns may hold no spaces or control characters, as ${quote(word)} does`);
  }
  return { Mode, Hostname, DNS: words.length > 0 ? { Servers, Searches, Options } : null };
}

/** All blocks describe the group's one network, so they merge into one. */
export function parseNetworks({ Networks = [] }: GroupInput, report: Report): GroupSpec['Networks'] {
  for (const network of Networks) reportUnsupported('network', network, report);
  const ReservedPorts = Networks.flatMap((network) => network.ReservedPorts ?? []).map((port) =>
    parsePort(port, 'static', report),
  );
  const DynamicPorts = Networks.flatMap((network) => network.DynamicPorts ?? []).map((port) =>
    parsePort(port, 'dynamic', report),
  );
  const labels = [...ReservedPorts, ...DynamicPorts].map((port) => port.Label);
  report.inRange('the number of ports', labels.length, 0, MAX_PORTS);
  report.distinct('port label', labels);
  report.distinct(
    'static port',
    ReservedPorts.map((port) => String(port.Value)),
  );
  const namespace = parseNamespace(Networks, report);
  const isPlain = labels.length === 0 && namespace.Mode === 'host' && namespace.DNS === null;
  return isPlain ? [] : [{ ...namespace, ReservedPorts, DynamicPorts }];
}
