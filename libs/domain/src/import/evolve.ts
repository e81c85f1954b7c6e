import type { Evolvers } from '../state/evolve.js';
import type { ImportEvent } from './model.js';

export const importEvolvers: Evolvers<ImportEvent> = {};
