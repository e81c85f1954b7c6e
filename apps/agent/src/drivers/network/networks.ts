import { existsSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { family, fillerOf, record, type DriverContext, type ValueOf } from '#libs/domain';
import { RecordFile } from '../../store/record-file.js';
import type { DockerDriver } from '../docker/docker.js';
import type { SharedNetwork, StartRequest } from '../driver.js';
import { processIdentitySchema } from '../handle.js';
import { setUpContainerNetwork, tearDownContainerNetwork } from './container-network.js';
import { isHeld, setUpRoutedNetwork, tearDownRoutedNetwork } from './routed-network.js';

/** The kernel's limit. */
const HOSTNAME = /^[\w.-]{1,64}$/;

const networkKinds = [
  record('container', 1, { engine: z.string() }),
  record('routed', 1, { holder: processIdentitySchema, address: z.string() }),
];
export const networkRecords = family('network record', networkKinds);
type NetworkRecord = ValueOf<typeof networkKinds>;

function hostnameOf(context: DriverContext): string {
  const given = context.group.Networks[0]?.Hostname;
  const hostname = given ? fillerOf(context)(given) : context.assignment.allocId.slice(0, 8);
  if (HOSTNAME.test(hostname)) return hostname;
  throw new Error(`network hostname ${JSON.stringify(hostname)} must be 1 to 64 letters, digits, dots, - or _`);
}

/** The shared networks of a node's allocations. Each is recorded before it is made, so none is ever left unknown. */
export class Networks {
  private readonly directory: string;
  /** An allocation's tasks start side by side, and one of them makes the network. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(dataDirectory: string) {
    this.directory = join(dataDirectory, 'networks');
  }

  async allocIds(): Promise<string[]> {
    const names = existsSync(this.directory) ? await readdir(this.directory) : [];
    return names.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length));
  }

  /** `docker` is given for a group with a docker task. */
  setUp(request: StartRequest, docker: DockerDriver | undefined): Promise<SharedNetwork> {
    const { context, beforeNewNetwork } = request;
    const { allocId } = context.assignment;
    return this.inTurn(allocId, async (file) => {
      const hostname = hostnameOf(context);
      const earlier = await file.read();
      if (docker) {
        if (!earlier) await file.save({ type: 'container', engine: docker.engine.address });
        return setUpContainerNetwork(docker, request, hostname);
      }
      let network = earlier?.type === 'routed' ? earlier : undefined;
      if (!network || !(await isHeld(network))) {
        await beforeNewNetwork();
        if (network) await tearDownRoutedNetwork(network, allocId);
        network = {
          type: 'routed',
          ...(await setUpRoutedNetwork(context, hostname, (made) => file.save({ type: 'routed', ...made }))),
        };
      }
      return { address: network.address, hostname, pid: network.holder.pid, containerId: undefined };
    });
  }

  tearDown(allocId: string): Promise<void> {
    return this.inTurn(allocId, async (file) => {
      const network = await file.read();
      if (!network) return;
      if (network.type === 'container') await tearDownContainerNetwork(network.engine, allocId);
      else await tearDownRoutedNetwork(network, allocId);
      await rm(file.path);
    });
  }

  private inTurn<Result>(allocId: string, work: (file: RecordFile<NetworkRecord>) => Promise<Result>): Promise<Result> {
    const prepare = async (): Promise<void> => {
      await mkdir(this.directory, { recursive: true });
    };
    const begin = (): Promise<Result> =>
      work(new RecordFile(join(this.directory, `${allocId}.json`), networkRecords, prepare));
    const turn = (this.turns.get(allocId) ?? Promise.resolve()).then(begin, begin).finally(() => {
      if (this.turns.get(allocId) === turn) this.turns.delete(allocId);
    });
    this.turns.set(allocId, turn);
    return turn;
  }
}
