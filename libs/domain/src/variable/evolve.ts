import type { Evolvers } from '../state/evolve.js';
import type { VariableEvent } from './model.js';

export const variableEvolvers: Evolvers<VariableEvent> = {};
