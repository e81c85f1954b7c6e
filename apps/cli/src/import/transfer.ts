import { z } from 'zod';
import { IMPORT_LISTS, type ImportList } from '#libs/domain';
import { RemoteError, type Remote } from '../remote/remote.js';
import type { Source } from './source.js';

/** A third of the API's limit on a body, which leaves room for what a dry run sends along. */
const BATCH_BYTES = 1024 * 1024;
/** Keeps progress moving. */
const BATCH_OBJECTS = 200;

const NOUNS: Readonly<Record<ImportList, string>> = {
  NodePools: 'node pools',
  Namespaces: 'namespaces',
  Jobs: 'jobs',
  Nodes: 'nodes',
  Allocations: 'allocations',
};

const counts = z.record(z.string(), z.number());
const remarks = z.array(z.object({ Type: z.string(), Name: z.string(), Namespace: z.string(), Message: z.string() }));
const answerSchema = z.object({
  Imported: counts,
  Unchanged: counts,
  Refused: counts,
  Errors: remarks,
  Warnings: remarks,
});
type Answer = z.infer<typeof answerSchema>;

export interface Transfer {
  readonly source: Source;
  readonly target: Remote;
  readonly start: boolean;
  readonly dryRun: boolean;
  readonly print: (line: string) => void;
}

async function* batchesOf(objects: AsyncIterable<object>): AsyncIterable<object[]> {
  let batch: object[] = [];
  let bytes = 0;
  for await (const object of objects) {
    const size = Buffer.byteLength(JSON.stringify(object));
    if (batch.length === BATCH_OBJECTS || (batch.length > 0 && bytes + size > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(object);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

async function send({ target, start, dryRun }: Transfer, body: object): Promise<Answer> {
  const answer = await target
    .json('POST', 'operator/import', { query: { start, dry_run: dryRun }, body })
    .catch((error) => {
      if (!(error instanceof RemoteError && error.status === 404)) throw error;
      throw new Error(
        `${target.address} takes no imports. Give --address the address of Drover, and --from that of Nomad.`,
      );
    });
  return answerSchema.parse(answer);
}

/** A single object over the limit is refused like any other, and the rest go on. */
async function sendBatch(transfer: Transfer, list: ImportList, batch: object[], along: object): Promise<Answer> {
  try {
    return await send(transfer, { ...along, [list]: batch });
  } catch (error) {
    if (!(error instanceof RemoteError && error.status === 413 && batch.length === 1)) throw error;
    const Name = String(Reflect.get(batch[0] ?? {}, 'ID'));
    const Errors = [{ Type: list.slice(0, -1), Name, Namespace: '', Message: error.message }];
    return { Imported: {}, Unchanged: {}, Refused: { [list]: 1 }, Errors, Warnings: [] };
  }
}

function linesOf(list: ImportList, kind: string, about: Answer['Errors']): string[] {
  return about
    .filter(({ Type }) => `${Type}s` === list)
    .map(({ Name, Namespace, Message }) => {
      const name = JSON.stringify(Namespace ? `${Namespace}/${Name}` : Name);
      return `  ${kind} ${NOUNS[list].slice(0, -1)} ${name}: ${Message}`;
    });
}

/** Copies all that the source has, a batch at a time. Returns how many objects were refused. */
export async function transferAll(transfer: Transfer): Promise<number> {
  const { source, dryRun, print } = transfer;
  await send(transfer, {}); // Finds a wrong address before the source is read.
  // A dry run leaves nothing behind, so each request brings what its objects live in.
  const homes: Partial<Record<ImportList, object[]>> = {};
  let refusedInAll = 0;
  for (const list of IMPORT_LISTS) {
    const stubs = await source.stubs(list);
    const total = { imported: 0, unchanged: 0, refused: 0 };
    const along = { ...homes };
    let done = 0;
    for await (const batch of batchesOf(source.objects(list, stubs))) {
      const answer = await sendBatch(transfer, list, batch, along);
      if (dryRun && (list === 'NodePools' || list === 'Namespaces')) homes[list] = [...(homes[list] ?? []), ...batch];
      total.imported += answer.Imported[list] ?? 0;
      total.unchanged += answer.Unchanged[list] ?? 0;
      total.refused += answer.Refused[list] ?? 0;
      for (const line of [...linesOf(list, 'refused', answer.Errors), ...linesOf(list, 'warning for', answer.Warnings)])
        print(line);
      done += batch.length;
      if (done < stubs.length) print(`${NOUNS[list]}: ${done} of ${stubs.length}`);
    }
    const taken = `${total.imported} ${dryRun ? 'to import' : 'imported'}`;
    print(`${NOUNS[list]}: ${taken}, ${total.unchanged} unchanged, ${total.refused} refused`);
    refusedInAll += total.refused;
  }
  return refusedInAll;
}
