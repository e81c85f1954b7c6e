export * from './agent/calls.js';
export * from './agent/limits.js';
export * from './agent/log-mark.js';
export * from './agent/messages.js';
export { Peer } from './agent/peer.js';
