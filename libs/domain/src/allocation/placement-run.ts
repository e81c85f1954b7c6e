// How a commit stores placements that differ only in where they go.
import { z } from 'zod';
import { record } from '../schema/versioned.js';
import { placementFields, placementSchema, type Placement } from './model.js';

const OWN = { id: true, slot: true, nodeId: true, nodeName: true, address: true, ports: true, scores: true } as const;
const SHARED = placementFields.omit(OWN).keyof().options;

const ownSchema = placementFields.pick(OWN);
type Own = z.infer<typeof ownSchema>;

export const placementRun = record('AllocationsPlaced', 1, { first: placementSchema, others: z.array(ownSchema) });

function isSame(a: unknown, b: unknown): boolean {
  return a === b || (Array.isArray(a) && Array.isArray(b) && a.length + b.length === 0);
}

export function arePlacedAlike(a: Placement, b: Placement): boolean {
  return SHARED.every((field) => isSame(a[field], b[field]));
}

export function ownOfPlacement({ id, slot, nodeId, nodeName, address, ports, scores }: Placement): Own {
  return { id, slot, nodeId, nodeName, address, ports, scores };
}

export function placementLike(
  first: Placement,
  { id, slot, nodeId, nodeName, address, ports, scores }: Own,
): Placement {
  return { ...first, id, slot, nodeId, nodeName, address, ports, scores };
}
