import { badRequest, denied, quote, unsupported, type Call } from '../http/index.js';
import { TOPICS, type StreamEvent, type Topic } from './events.js';
import { seesEvent, seesTopic } from './sight.js';

const ANY = '*';
/** Nomad's other topics. Clients name them among the rest, and Drover has nothing to say on them. */
const SILENT_TOPICS = 'ACLToken ACLPolicy ACLRole ACLAuthMethod ACLBindingRule CSIVolume CSIPlugin HostVolume Operator';
const KNOWN = new Set([ANY, ...TOPICS, ...SILENT_TOPICS.split(' ')].map((topic) => topic.toLowerCase()));

/** What one client of the stream has asked for. */
export class Subscription {
  readonly fromIndex: number;
  /** Otherwise the stream ends once it has reached the present. */
  readonly follows: boolean;
  private readonly namespace: string | undefined;
  private readonly keys = new Map<Topic, Set<string>>();

  constructor(private readonly call: Call) {
    const { query, listedNamespace } = call;
    this.fromIndex = query.whole('index') || 1;
    this.follows = query.flag('follow', true);
    this.namespace = listedNamespace;
    const asked = query.all('topic');
    for (const text of asked.length > 0 ? asked : [ANY]) this.add(text);
  }

  /** In the order in which a commit's events are sent. */
  get topics(): Topic[] {
    return TOPICS.filter((topic) => this.keys.has(topic));
  }

  /** Nodes and pools are in no namespace, and so pass in every one. */
  wants(event: StreamEvent): boolean {
    const { topic, key, filterKeys, namespace } = event;
    if (namespace !== '' && this.namespace !== undefined && namespace !== this.namespace) return false;
    const keys = this.keys.get(topic);
    return (
      keys !== undefined &&
      [ANY, key, ...(filterKeys ?? [])].some((each) => keys.has(each)) &&
      seesEvent(this.call.acl, event)
    );
  }

  private add(text: string): void {
    const [name = '', ...rest] = text.split(':');
    const wanted = name.toLowerCase();
    if (!KNOWN.has(wanted)) throw badRequest(`Invalid topic ${quote(name)}: expected ${TOPICS.join(', ')} or ${ANY}`);
    if (wanted.startsWith('acl') && this.call.caller) throw unsupported(`the topic ${name}`);
    const topics = TOPICS.filter((each) => wanted === ANY || wanted === each.toLowerCase());
    if (topics.length > 0 && !topics.some((topic) => seesTopic(this.call.acl, topic, this.namespace))) throw denied();
    for (const topic of topics) {
      this.keys.set(topic, (this.keys.get(topic) ?? new Set()).add(rest.join(':') || ANY));
    }
  }
}
