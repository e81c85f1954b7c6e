import type { TemplateFunction } from '../language/signature.js';
import { builtins } from './builtins.js';
import { collectionFunctions } from './collections.js';
import { encodingFunctions } from './encodings.js';
import { machineFunctions } from './machine.js';
import { numberFunctions } from './numbers.js';
import { patternFunctions } from './patterns.js';
import { serviceFunctions } from './services.js';
import { stringFunctions } from './strings.js';
import { timeFunctions } from './time.js';
import { variableFunctions } from './variables.js';

export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  Object.entries({
    ...builtins,
    ...collectionFunctions,
    ...encodingFunctions,
    ...machineFunctions,
    ...numberFunctions,
    ...patternFunctions,
    ...serviceFunctions,
    ...stringFunctions,
    ...timeFunctions,
    ...variableFunctions,
  }),
);

/** What Nomad's templates have and Drover's lack, by the way out. */
const UNSUPPORTED: readonly (readonly [names: string, advice: string])[] = [
  ['secret secrets pkiCert', 'it needs Vault. Keep the secret in a variable, and read it with nomadVar'],
  ['connect caLeaf caRoots', 'it needs Consul Connect. Find the service with service or nomadService'],
  [
    'node nodes datacenters peerings partitions exportedServices importedServices',
    "it needs Consul's catalog. Use service, or env for this node's facts",
  ],
  ['plugin writeToFile', 'it reaches outside the template. Use a prestart task, or another template'],
  ['sockaddr', 'use env "attr.unique.network.ip-address" or env "NOMAD_IP_<port>"'],
  ['executeTemplate', 'use the template action'],
  ['toTOML byMeta byPort hmacSHA256Hex call spew_dump spew_printf spew_sdump spew_sprintf', 'write it another way'],
];

/** Why a template cannot call this function, if it cannot. */
export function problemWith(name: string): string | undefined {
  if (FUNCTIONS.has(name) || name === 'and' || name === 'or') return undefined;
  const [, advice] = UNSUPPORTED.find(([names]) => names.split(' ').includes(name)) ?? [];
  if (advice) return `Drover does not support the function "${name}": ${advice}`;
  if (name.startsWith('sprig_')) return `Drover does not support the function "${name}"`;
  const hint = FUNCTIONS.has(`sprig_${name}`)
    ? `did you mean sprig_${name}?`
    : 'if the braces are meant for the task, set left_delimiter and right_delimiter';
  return `function "${name}" is not defined; ${hint}`;
}
