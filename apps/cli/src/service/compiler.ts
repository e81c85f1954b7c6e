import { setFlagsFromString } from 'node:v8';

/**
 * A control plane is mostly idle, so a burst meets cold code, and V8's optimizer then takes over a quarter of the CPU. These
 * halve its work, and leave warm code as fast. They change only how functions are compiled from now on.
 */
const FLAGS = [
  '--max-inlined-bytecode-size-cumulative=100',
  '--max-inlined-bytecode-size-small=0',
  // Larger ones are mostly the parsers that zod generates, which take longer to optimize than they run.
  '--max-optimized-bytecode-size=2500',
  '--no-turbo-escape',
  '--no-turbo-inline-array-builtins',
  '--no-turbo-loop-peeling',
  '--no-use-osr',
];

export function compileForBursts(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
