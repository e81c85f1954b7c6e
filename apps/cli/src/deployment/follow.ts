import { follow, type FollowFlags } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import type { Deployment } from '../remote/wire.js';
import { shortId } from '../terminal/words.js';
import { isUnderWay, readView } from './view.js';

/** Returns it as it ended. */
export function followDeployment(api: Api, id: string, flags: FollowFlags): Promise<Deployment> {
  return follow(
    async () => {
      const state = await api.get<Deployment>(route`deployment/${id}`);
      return { state, view: await readView(api, state), ended: !isUnderWay(state) };
    },
    flags,
    `The deployment goes on. \`drover deployment status --monitor ${shortId(id)}\` follows it.`,
  );
}
