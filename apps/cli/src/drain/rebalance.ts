import { nodeNames } from '../node/find.js';
import { EXIT } from '../program/exit.js';
import { follow, type FollowFlags } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import { acceptRisk } from '../terminal/confirm.js';
import { print, report } from '../terminal/output.js';
import { Movers } from './movers.js';
import { endDryRun, printPreview, type PreviewFlags } from './preview.js';
import type { Preview, Rebalance } from './wire.js';

interface RebalanceFlags extends PreviewFlags, FollowFlags {
  readonly includeStateful?: boolean;
  readonly monitor?: boolean;
  readonly cancel?: boolean;
}

function headlineOf(pool: string, { Status, Moves, Remaining }: Rebalance): string {
  if (Status === 'running') return `Rebalancing ${pool}: ${Remaining.length} of ${Moves.length} moves left`;
  return Status === 'complete' ? `Rebalanced ${pool}` : `The rebalance of ${pool} was cancelled`;
}

async function followRebalance(api: Api, pool: string, flags: FollowFlags): Promise<number> {
  let movers: Movers | undefined;
  const last = await follow(
    async () => {
      const state = await api.get<Rebalance>(route`node/pool/${pool}/rebalance`);
      movers ??= new Movers(api, state.Moves);
      const ended = state.Status !== 'running';
      const view = { headline: headlineOf(pool, state), rows: await movers.rows(state.Remaining, ended) };
      return { state, view, ended };
    },
    flags,
    `The rebalance goes on. \`drover pool rebalance ${pool}\` with --monitor follows it, and with --cancel cancels it.`,
  );
  report(last);
  return last.Status === 'complete' ? EXIT.done : EXIT.failed;
}

export async function rebalancePool(api: Api, flags: RebalanceFlags, pool: string): Promise<number | void> {
  const path = route`node/pool/${pool}/rebalance`;
  if (flags.cancel) return report(await api.delete(path), `Cancelled the rebalance of ${pool}.`);
  if (flags.monitor) return followRebalance(api, pool, flags);
  const body = { IncludeStateful: flags.includeStateful };
  const [preview, names] = await Promise.all([api.put<Preview>(`${path}/plan`, body), nodeNames(api)]);
  printPreview(preview, `Rebalancing ${pool}`, names);
  if (flags.dryRun) return endDryRun(preview);
  if (!preview.Safe) await acceptRisk(`Rebalance ${pool} anyway?`, flags.yes);
  const rebalance = await api.put<Rebalance>(path, body);
  if (preview.Moves.length + rebalance.Moves.length === 0) return report(rebalance);
  print();
  return flags.detach ? report(rebalance, `Began to rebalance ${pool}.`) : followRebalance(api, pool, flags);
}
