import type { Deciders } from '../state/decide.js';
import type { FormatCommand } from './model.js';

export const formatDeciders: Deciders<FormatCommand> = {};
