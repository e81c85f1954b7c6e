import { randomUUID } from 'node:crypto';
import { expect } from '@jest/globals';
import type { Api } from './api.js';

export function cloudEvent(type: string, subject?: string, data?: unknown, attributes: object = {}) {
  return {
    specversion: '1.0',
    id: randomUUID(),
    source: '/tests',
    type: `drover.${type}`,
    subject,
    data,
    ...attributes,
  };
}

export const ACCEPTED = { Status: 'accepted', Index: expect.any(Number), Error: '' };

export function refused(cause: string) {
  return { Status: 'refused', Error: expect.stringContaining(cause) };
}

/** Posts a message, and returns its receipt's data. */
export async function post(api: Api, ...message: Parameters<typeof cloudEvent>) {
  return (await api.ok('POST', 'inbox', cloudEvent(...message))).data;
}

/** A node as Nomad 0.8 wrote it, but for its pool. */
export function foreignNode(NodePool: string) {
  return { NodePool, Attributes: { 'driver.raw_exec': '1' }, Resources: { CPU: 4000, MemoryMB: 4096, DiskMB: 50_000 } };
}
