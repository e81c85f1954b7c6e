/** Where an agent opens its WebSocket. */
export const AGENT_PATH = '/v1/agent/connect';

export const HEARTBEAT_INTERVAL_MS = 2000;
/** Intervals without a message before a peer counts as dead. Counting ticks forgives a pause of one's own. */
export const MAX_SILENT_INTERVALS = 4;

/** The reports in one message, so that any message fits a commit several times over. */
export const MAX_REPORTS_BYTES = 512 * 1024;
/** An agent's largest message is its hello: a profile and one batch of reports. */
export const MAX_AGENT_MESSAGE_BYTES = 2 * 1024 * 1024;
/** The API's largest is a node's whole list of assignments: this holds about 100,000. */
export const MAX_GATEWAY_MESSAGE_BYTES = 64 * 1024 * 1024;
/** What may wait in a socket for a peer that does not read. Beyond it the connection is dropped. */
export const MAX_UNSENT_BYTES = 128 * 1024 * 1024;

/** One read of a log, which is all the memory that a slow reader holds. */
export const MAX_LOG_CHUNK_BYTES = 64 * 1024;
/** How long a read at the end of a log waits for more. Also the pace of the frames' heartbeat. */
export const LOG_WAIT_MS = 1000;
/** Unanswered calls to one node. Each followed log takes one. */
export const MAX_OPEN_CALLS = 256;
/** Unanswered questions from one node. Each task whose templates watch the cluster takes one. */
export const MAX_OPEN_QUESTIONS = 4096;
