import type { Command } from 'commander';
import { Flag, withFlags } from '../flags/flag.js';
import { clientTlsOf } from '../flags/tls.js';
import { file, host } from '../flags/values.js';
import { remoteFlags, remoteOf, type RemoteFlags } from '../remote/flags.js';
import { Remote } from '../remote/remote.js';
import { printLines } from '../terminal/output.js';

interface ImportFlags extends RemoteFlags {
  readonly from: string;
  readonly fromToken?: string;
  readonly fromRegion?: string;
  readonly fromCaCert?: string;
  readonly fromClientCert?: string;
  readonly fromClientKey?: string;
  readonly fromTlsServerName?: string;
  readonly start: boolean;
  readonly dryRun: boolean;
}

const importFlags = [
  new Flag('--from <url>', "Nomad's API", String, { required: true }),
  new Flag('--from-token <secret>', 'a Nomad token that may read every namespace and node', String, { secret: true }),
  new Flag('--from-region <name>', "Nomad's region; else that of the server at --from", String),
  new Flag('--from-ca-cert <file>', "the CA of Nomad's certificate; else --ca-cert", file),
  new Flag('--from-client-cert <file>', 'the certificate to show Nomad; else --client-cert', file),
  new Flag('--from-client-key <file>', "that certificate's key", file),
  new Flag('--from-tls-server-name <name>', "the name in Nomad's certificate; else --tls-server-name", host),
  new Flag('--start', 'start the jobs that Nomad is running, instead of leaving them stopped'),
  new Flag('--dry-run', 'say what would happen, and change nothing'),
];

async function runImport(flags: ImportFlags): Promise<void> {
  const [{ Source }, { transferAll }] = await Promise.all([
    import('../import/source.js'),
    import('../import/transfer.js'),
  ]);
  const { from, fromToken, fromRegion, start, dryRun } = flags;
  const fromTls = {
    ...flags,
    caCert: flags.fromCaCert ?? flags.caCert,
    tlsServerName: flags.fromTlsServerName ?? flags.tlsServerName,
    ...((flags.fromClientCert ?? flags.fromClientKey) && {
      clientCert: flags.fromClientCert,
      clientKey: flags.fromClientKey,
    }),
  };
  const nomad = new Remote({
    address: from,
    tls: clientTlsOf(fromTls, [from], '--from-'),
    token: fromToken,
    region: fromRegion,
  });
  const target = remoteOf(flags);
  if (target.address === nomad.address) {
    throw new Error(`${nomad.address} is both the source and the target. Give --address the address of Drover.`);
  }
  const print = (text: string): void => printLines(text.split('\n'));
  print(`${dryRun ? 'Dry run of an import' : 'Importing'} from ${nomad.address} into ${target.address}`);
  const refused = await transferAll({ source: new Source(nomad), target, start, dryRun, print });
  if (dryRun) print('Nothing was changed.');
  else if (!start) print('Imported jobs are stopped. Start one with `drover job start`, or all with --start.');
  if (refused > 0) throw new Error(`${refused} ${refused === 1 ? 'object' : 'objects'} cannot be imported; see above.`);
}

export function addImportCommand(program: Command): void {
  const command = program.command('import').description("Copy a live Nomad cluster's jobs and history into Drover");
  withFlags(command, [...importFlags, ...remoteFlags]).action(runImport);
}
