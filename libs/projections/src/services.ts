import { isDeepStrictEqual } from 'node:util';
import { registeredServices, type Allocation, type Registration } from '#libs/domain';

export interface RegistrationChange {
  readonly table: 'services';
  readonly key: string;
  readonly before: Registration | undefined;
  readonly after: Registration | undefined;
}

function registrationsOf(alloc: Allocation | undefined): Map<string, Registration> {
  if (!alloc) return new Map();
  const { id: allocId, namespace, jobId, nodeId, createIndex } = alloc;
  return new Map(
    registeredServices(alloc).map((service) => {
      const id = `_nomad-task-${allocId}-${service.task ?? `group-${alloc.group}`}-${service.name}-${service.portLabel}`;
      return [id, { ...service, id, namespace, jobId, allocId, nodeId, createIndex }];
    }),
  );
}

/** What one change of an allocation means for discovery. Most mean nothing, and so wake nobody. */
export function registrationChanges(change: {
  readonly before: Allocation | undefined;
  readonly after: Allocation | undefined;
}): RegistrationChange[] {
  if (!change.before?.services.length && !change.after?.services.length) return [];
  const before = registrationsOf(change.before);
  const after = registrationsOf(change.after);
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((key): RegistrationChange => ({ table: 'services', key, before: before.get(key), after: after.get(key) }))
    .filter((registration) => !isDeepStrictEqual(registration.before, registration.after));
}
