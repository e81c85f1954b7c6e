import type { Evolvers } from '../state/evolve.js';
import type { InboxEvent } from './model.js';

export const inboxEvolvers: Evolvers<InboxEvent> = {};
