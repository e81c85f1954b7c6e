// oxlint-disable-next-line no-restricted-imports -- Test data, which is not compiled into the library.
import { readFileSync } from 'node:fs';

function read(name: string): ReturnType<typeof JSON.parse> {
  return JSON.parse(readFileSync(new URL(name, import.meta.url), 'utf8'));
}

/** One job, node and allocation, as stored in each of Nomad's versions of its shape. */
export const OLD_DOCUMENTS = read('old-documents.json');

/** The bodies of an import, trimmed from what real servers answered while they ran the same job files. */
export const EXPORTS = { '1.3.14': read('nomad-1.3.14.json'), '1.11.3': read('nomad-1.11.3.json') };
