import { describe } from '@jest/globals';
import { historySuite } from './testing/history-suite.js';

describe('history on PGlite', () => historySuite(({ directory }) => ({ directory })));
