export { Federation } from './federation.js';
export { FORWARD_PATIENCE_MS, forwardIfForeign, regionOfJobWrite } from './forwarding.js';
export { Peers, tokenHeader, type PeerAnswer } from './peers.js';
export { ReplicationController } from './replication.controller.js';
export { LOG_ID_HEADER, SharedWrites, type Asker } from './shared-writes.js';
