import { quote } from '../jobspec/format.js';
import { isRecord } from '../jobspec/lenient.js';
import { checkName } from '../jobspec/names.js';
import { Report } from '../jobspec/report.js';
import { NODE_VERSION, type NodeProfile } from '../node/model.js';
import { isEligible, NODE_LINEAGE, profileOf } from '../node/upcast.js';
import { refusePoolName } from '../pool/decide.js';
import { ALL_POOL } from '../pool/model.js';
import { Fields } from './fields.js';
import { modernized } from './lineage.js';

/** Every replica holds every node in memory. A real one takes a few KiB. */
const MAX_PROFILE_BYTES = 256 * 1024;

export interface ParsedNode {
  readonly ok: true;
  readonly id: string;
  /** Empty if it gave none. */
  readonly secret: string;
  readonly eligible: boolean;
  readonly profile: NodeProfile;
  readonly warnings: string[];
}

/** Reads a node in the shape of any Nomad release, or says all that is wrong with it. Only its ID is required. */
export function parseNode(input: unknown, defaultId = ''): ParsedNode | { ok: false; errors: string[] } {
  if (!isRecord(input)) return { ok: false, errors: ['the node is missing, or is not a JSON object'] };
  const given = new Fields(input);
  const id = given.text('ID') || defaultId;
  const node = modernized(NODE_LINEAGE, given.with({ ID: id }), null);
  const profile: NodeProfile = { v: NODE_VERSION, ...profileOf(node) };
  const parsed = { id, secret: node.text('SecretID'), eligible: isEligible(node), profile };

  const report = new Report();
  checkName('node ID', id, report);
  report.oneOf('SchedulingEligibility', node.text('SchedulingEligibility'), ['eligible', 'ineligible']);
  const badPool = refusePoolName(profile.pool);
  if (badPool) report.refuse(badPool.message);
  if (profile.pool === ALL_POOL) report.refuse(`node pool ${quote(ALL_POOL)} holds every node; none joins it by name`);
  if (JSON.stringify(profile).length > MAX_PROFILE_BYTES) {
    report.refuse(`the node's attributes and meta take more than ${MAX_PROFILE_BYTES} bytes`);
  }
  if (node.object('ReservedResources').object('Networks').text('ReservedHostPorts')) {
    report.warn('reserved ports are ignored; keep them outside MinDynamicPort to MaxDynamicPort');
  }
  for (const problem of node.problems) report.refuse(problem);
  const { errors, warnings } = report;
  return errors.length > 0 ? { ok: false, errors } : { ok: true, ...parsed, warnings };
}
