import { createRequire } from 'node:module';

// Few files call the functions that need these, and loading them all would take longer than the rest of `drover job`.
const require = createRequire(import.meta.url);

export const bcryptjs = (): typeof import('bcryptjs') => require('bcryptjs');
export const csv = (): typeof import('csv-parse/sync') => require('csv-parse/sync');
export const ipaddr = (): typeof import('ipaddr.js') => require('ipaddr.js');
export const yaml = (): typeof import('yaml') => require('yaml');
