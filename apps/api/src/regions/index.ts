export { Federation } from './federation.js';
export { forwardIfForeign } from './forwarding.js';
export { Peers } from './peers.js';
export { ReplicationController } from './replication.controller.js';
export { SharedWrites } from './shared-writes.js';
