import type { FleetPlan, FleetStatus } from '#libs/domain';
import { keyed, type Wire } from '../wire/values.js';

export function fleetShape({ source, converged, pools, strays, providerErrors }: FleetStatus): Wire {
  return {
    Spec: source,
    Converged: converged,
    Pools: pools.map((pool) => ({
      Name: pool.name,
      Status: pool.status,
      Desired: pool.desired,
      Reason: pool.reason,
      Members: pool.members.map(({ id, nodeId, status, reason }) => ({
        ID: id,
        NodeID: nodeId ?? '',
        Status: status,
        Reason: reason,
      })),
    })),
    Strays: strays.map(({ id, provider, reason }) => ({ ID: id, Provider: provider, Reason: reason })),
    ProviderErrors: keyed(
      providerErrors,
      ({ provider }) => provider,
      ({ error }) => error,
    ),
  };
}

export function fleetPlanShape({ objections, stranded, pools }: FleetPlan): Wire {
  return {
    Safe: objections.length === 0,
    Objections: objections,
    Stranded: stranded,
    Pools: pools.map((pool) => ({
      Name: pool.name,
      Status: pool.status,
      Desired: pool.desired,
      Keep: pool.keep,
      Add: pool.add,
      Replace: pool.replace,
      Remove: pool.remove,
    })),
  };
}
