import type { Deciders } from '../state/decide.js';
import type { VariableCommand } from './model.js';

export const variableDeciders: Deciders<VariableCommand> = {};
