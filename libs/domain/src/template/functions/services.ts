// Discovery, in the shapes of Nomad's provider and of Consul's.
import { discoverable } from '../../allocation/discoverable.js';
import { chooseCopies } from '../choose.js';
import { Fault } from '../language/errors.js';
import { anything, integer, text, variadic, type Context, type Functions } from '../language/signature.js';
import { compareText, Struct } from '../language/values.js';
import type { ServiceCopy } from '../needs.js';

const STATUSES = ['any', 'passing', 'warning', 'critical', 'maintenance'];

const statusOf = (copy: ServiceCopy): string => (copy.passing ? 'passing' : 'critical');

function withStatus(copies: readonly ServiceCopy[], statuses: readonly string[]): readonly ServiceCopy[] {
  if (!statuses.every((status) => STATUSES.includes(status)))
    throw new Fault(`a status is one of ${STATUSES.join(', ')}`);
  if (statuses.includes('any')) return copies;
  return statuses.length === 0 ? discoverable(copies) : copies.filter((copy) => statuses.includes(statusOf(copy)));
}

/** `tag.name@place~near|statuses`. Discovery spans the region, so the place and the nearness change nothing. */
function copiesOf(query: string, { sources, meter }: Context): ServiceCopy[] {
  const [target = '', ...filters] = query.split('|');
  if (target.includes('?')) throw new Fault("Drover does not support Consul's namespaces, partitions or peers");
  const [tagged = ''] = target.split(/[@~]/, 1);
  const dot = tagged.lastIndexOf('.');
  const finding = sources.read({ kind: 'service', name: tagged.slice(dot + 1) });
  const copies = finding?.kind === 'service' ? finding.copies : [];
  meter.step(copies.length);
  const statuses = filters.flatMap((filter) => filter.split(',').map((status) => status.trim())).filter(Boolean);
  return withStatus(copies, statuses).filter(({ tags }) => dot < 0 || tags.includes(tagged.slice(0, dot)));
}

function nomadShape(copy: ServiceCopy): Struct {
  return new Struct('service', {
    ID: copy.id,
    Name: copy.name,
    Node: copy.nodeId,
    Address: copy.address,
    Port: BigInt(copy.port),
    Datacenter: copy.datacenter,
    Tags: copy.tags.toSorted(compareText),
    JobID: copy.jobId,
    AllocID: copy.allocId,
  });
}

function consulShape(copy: ServiceCopy): Struct {
  return new Struct('service', {
    Node: copy.nodeName,
    NodeID: copy.nodeId,
    NodeAddress: copy.nodeAddress,
    Address: copy.address,
    ID: copy.id,
    Name: copy.name,
    Tags: copy.tags.toSorted(compareText),
    Status: statusOf(copy),
    Port: BigInt(copy.port),
  });
}

const services = variadic([], text, (_, _place, { sources }) => {
  const finding = sources.read({ kind: 'services', name: '' });
  const all = finding?.kind === 'services' ? finding.services : [];
  return all.map(({ name, tags }) => new Struct('service', { Name: name, Tags: tags.toSorted(compareText) }));
});

export const serviceFunctions: Functions = {
  nomadService: variadic([anything], text, ([first], rest, context) => {
    if (rest.length === 0) return copiesOf(text(first), context).map(nomadShape);
    const [key = '', query] = rest;
    if (query === undefined || rest.length > 2) throw new Fault('give a name, or a count, a key and a name');
    return chooseCopies(copiesOf(query, context), integer(first), key).map(nomadShape);
  }),
  nomadServices: services,
  service: variadic([text], text, ([query], filters, context) =>
    copiesOf([query, ...filters].join('|'), context).map(consulShape),
  ),
  services,
};
