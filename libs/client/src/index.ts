export * from './agent/calls.js';
export * from './agent/limits.js';
export * from './agent/log-mark.js';
export * from './agent/messages.js';
export { Peer } from './agent/peer.js';
export * from './agent/lookups.js';
export * from './agent/questions.js';
export * from './agent/refusal.js';
export * from './agent/transfer.js';
