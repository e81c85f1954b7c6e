import type { Deciders } from '../state/decide.js';
import type { ImportCommand } from './model.js';

export const importDeciders: Deciders<ImportCommand> = {};
