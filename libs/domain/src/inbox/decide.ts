import type { Deciders } from '../state/decide.js';
import type { InboxCommand } from './model.js';

export const inboxDeciders: Deciders<InboxCommand> = {};
