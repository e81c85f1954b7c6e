import type { Evolvers } from '../state/evolve.js';
import type { FormatEvent } from './model.js';

export const formatEvolvers: Evolvers<FormatEvent> = {};
