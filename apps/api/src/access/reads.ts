import { concernsAccess, isBootstrapped, type State } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { Watches, type HistoryReader, type Projection, type Reader, type Reading, type Seen } from '#libs/projections';
import { badRequest, HttpError, type Call, type Query } from '../http/index.js';
import { LARGE_ANSWER_LENGTH } from '../overload/answers.js';
import { parseMoment, type Moment } from './moment.js';
import { Page } from './page.js';
import { readyToSend, Repeats, type Ready } from './repeats.js';
import { screened } from './screened-reader.js';

/** Nomad's default and limit for a blocking query. */
const MAX_WAIT_MS = 5 * 60_000;
/** Spreads out the clients whose queries began together. */
const MAX_WAIT_JITTER = 1 / 16;

const ANY_COMMIT: ReadonlySet<string> = new Set(['commit']);

function waitMsOf(query: Query): number {
  return Math.min(query.durationMs('wait') || MAX_WAIT_MS, MAX_WAIT_MS);
}

/** How long a read with this query may be held. */
export function longestWaitMs(query: Query): number {
  return query.whole('index') ? waitMsOf(query) * (1 + MAX_WAIT_JITTER) : 0;
}

/** A large answer is encoded once, however many are given it. */
export type Json = string | Buffer;

interface Variety {
  /** What the answer depends on beside the URL. */
  readonly variant?: string;
  /** False for one that holds a secret, is partly made from the replica or the time, or answers no GET. */
  readonly keep?: boolean;
}

/** A missing object is an answer like another: it has an index, and can be waited on. */
type Rendered = { json: Json; nextToken: string | null } | HttpError;

async function render(call: Call, work: () => unknown): Promise<Rendered> {
  try {
    const value = await work();
    const [body, nextToken] = value instanceof Page ? [value.items, value.nextToken] : [value, null];
    const text = JSON.stringify(body, null, call.query.flag('pretty') ? 4 : undefined);
    return { json: text.length > LARGE_ANSWER_LENGTH ? Buffer.from(text) : text, nextToken };
  } catch (error) {
    if (error instanceof HttpError && error.status === 404) return error;
    throw error;
  }
}

function bytesOf(rendered: Rendered): number {
  return rendered instanceof HttpError ? 0 : rendered.json.length;
}

/** Judges the caller again. A token also expires with time. */
function stillPasses(call: Call): boolean {
  try {
    call.confirm();
    return true;
  } catch {
    return false;
  }
}

/** Answers reads: sees every answered write, blocks on `?index`, and sets Nomad's headers. Each returns JSON text. */
export class Reads {
  private readonly inFlight = new Map<string, { by: Call; reading: Promise<Reading<Rendered>> }>();
  private readonly commits = new Watches();
  /** The last commit that may have changed what someone may see. */
  private accessIndex = 0;
  readonly repeats: Repeats;
  readonly stop: () => void;

  constructor(
    private readonly log: RegionLog,
    private readonly projection: Projection,
  ) {
    this.repeats = new Repeats(log);
    this.stop = log.onRecord((applied) => {
      if (!applied) return;
      if (concernsAccess(applied.changes)) this.accessIndex = applied.commit.index;
      this.commits.wake(applied.commit.index, ANY_COMMIT);
    });
  }

  /**
   * From the database. `work` may run more than once, and must depend only on the URL and `variant`, since equal
   * requests share one run until something that it read changes.
   */
  stored(
    call: Call,
    work: (reader: Reader) => Promise<unknown>,
    { variant, keep = true }: Variety = {},
  ): Promise<Json> {
    const at = call.query.text('at');
    if (at !== undefined) return this.past(call, parseMoment(at), work);
    const { projection } = this;
    return this.serve(call, projection.changed.bind(projection), () => {
      const name = this.nameOf(call, variant);
      // As of the name: others are given this answer, whatever becomes of this caller's token while it is made.
      const { acl } = call;
      const read = (reader: Reader): Promise<Rendered> => render(call, () => work(screened(reader, acl)));
      return (
        projection.recall<Rendered>(name) ??
        this.shared(call, name, () => projection.read(read, keep ? { name, bytesOf } : undefined))
      );
    });
  }

  /** The same for one object, and a handler that does nothing else, so that it need not run for a repeat of the request. */
  async polled(call: Call, work: (reader: Reader) => Promise<unknown>): Promise<Json> {
    const json = await this.stored(call, work);
    const isPlain = !call.query.whole('index') && call.query.text('at') === undefined;
    const repeater = isPlain && stillPasses(call) && this.repeaterOf(call);
    if (repeater) this.repeats.remember(call, repeater);
    return json;
  }

  /** The same from history, of which it needs nothing after `upTo`. */
  history(call: Call, work: (history: HistoryReader) => Promise<unknown>, upTo?: number): Promise<Json> {
    const { projection } = this;
    return this.serve(call, projection.historyChanged.bind(projection), () =>
      this.shared(call, this.nameOf(call), () =>
        projection.readHistory((history) => render(call, () => work(history)), upTo),
      ),
    );
  }

  /** From the replica, for what only the rules can work out. Any commit may change it, and so ends a block. */
  live(call: Call, work: (state: State) => unknown): Promise<Json> {
    return this.serve(call, this.commits.wait.bind(this.commits), async () => {
      const { state } = this.log;
      const position = state.position.index;
      const value = await render(call, () => work(state));
      return { value, index: Math.max(position, 1), position, watchKeys: ANY_COMMIT };
    });
  }

  /** Runs a handler as it is, on a reader of the past. `refuseMisplacedAt` has checked that its route can bear that. */
  private past(call: Call, moment: Moment, work: (reader: Reader) => Promise<unknown>): Promise<Json> {
    const read = async (history: HistoryReader): Promise<unknown> => {
      const index = 'index' in moment ? moment.index : await history.indexAt(moment.timeMs);
      if (index > history.position) {
        throw badRequest(
          `Invalid value for "at": index ${index} is in the future; the log ends at ${history.position}`,
        );
      }
      const reader = history.at(index);
      try {
        return await work(screened(reader, call.acl));
      } finally {
        history.index = reader.index;
      }
    };
    return this.history(call, read, 'index' in moment ? moment.index : undefined);
  }

  /** Gives the call's answer again, for as long as that one is kept and nobody's rights have changed. */
  private repeaterOf(call: Call): (() => Ready | undefined) | undefined {
    const { accessIndex, projection, log } = this;
    const name = this.nameOf(call);
    const reading = projection.recall<Rendered>(name);
    if (!reading || reading.value instanceof HttpError || typeof reading.value.json !== 'string') return undefined;
    const ready = readyToSend(reading.value.json, 'application/json', this.headersAt(reading.index));
    return () => {
      const isLetIn = call.pass ? stillPasses(call) : !isBootstrapped(log.state);
      const isSame = accessIndex === this.accessIndex && projection.recall(name)?.value === reading.value;
      return isLetIn && isSame ? ready : undefined;
    };
  }

  private headersAt(index: number): Record<string, string> {
    const isLed = this.log.state.position.writer !== null;
    return { 'X-Nomad-Index': String(index), 'X-Nomad-LastContact': '0', 'X-Nomad-KnownLeader': String(isLed) };
  }

  private nameOf(call: Call, variant = ''): string {
    const viewer = call.acl.isManagement ? '' : `${this.accessIndex} ${JSON.stringify(call.caller?.name)}`;
    return `${viewer} ${call.path}?${call.query.without('index', 'wait', 'stale')} ${variant}`;
  }

  private shared(call: Call, name: string, read: () => Promise<Reading<Rendered>>): Promise<Reading<Rendered>> {
    const key = `${this.log.state.position.index} ${name}`;
    const begun = this.inFlight.get(key);
    if (!begun) {
      const reading = read().finally(() => this.inFlight.delete(key));
      this.inFlight.set(key, { by: call, reading });
      return reading;
    }
    if (!call.caller || !call.acl.isManagement) return begun.reading;
    // Only managers share across tokens, and the work sees less if the one who began it loses theirs meanwhile.
    const take = (): Promise<Reading<Rendered>> => (begun.by.acl.isManagement ? begun.reading : read());
    return begun.reading.then(take, take);
  }

  private async serve(
    call: Call,
    changed: (seen: Seen, timeoutMs: number, signal: AbortSignal) => Promise<void>,
    read: () => Reading<Rendered> | Promise<Reading<Rendered>>,
  ): Promise<Json> {
    const after = call.query.whole('index') ?? 0;
    const deadlineMs = performance.now() + waitMsOf(call.query) * (1 + Math.random() * MAX_WAIT_JITTER);
    const dismissal = after > 0 ? call.dismissal() : null;
    // The guard has caught up for a caller that it let in.
    if (!call.query.flag('stale') && !call.caller) await this.log.caughtUp();

    // A function of its own, so that a blocked request does not hold on to the answer that it has passed over.
    const attempt = async (): Promise<Json | Seen> => {
      const reading = await read();
      call.confirm();
      const isDue = performance.now() >= deadlineMs || dismissal?.aborted;
      if (reading.index > after || isDue) return this.answer(call, reading);
      return { watchKeys: reading.watchKeys, position: reading.position };
    };
    for (;;) {
      const outcome = await attempt();
      if (typeof outcome === 'string' || Buffer.isBuffer(outcome)) return outcome;
      if (dismissal) await changed(outcome, Math.ceil(deadlineMs - performance.now()) + 1, dismissal);
      call.confirm();
      if (dismissal?.aborted && call.abandoned().aborted) return '';
    }
  }

  private answer(call: Call, { value, index }: Reading<Rendered>): Json {
    for (const [name, text] of Object.entries(this.headersAt(index))) call.header(name, text);
    if (value instanceof HttpError) throw value;
    if (value.nextToken !== null) call.header('X-Nomad-NextToken', value.nextToken);
    call.header('Content-Type', 'application/json');
    return value.json;
  }
}
