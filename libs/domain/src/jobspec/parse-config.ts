import { quote } from './format.js';
import type { Report } from './report.js';
import type { TaskSpec } from './spec.js';
import { reportUnsupported, unsupportedKeys } from './unsupported.js';

type Config = TaskSpec['Config'];

const RAW_EXEC_KEYS = ['command', 'args', 'work_dir', 'denied_envvars'];

/** HCL lets a number or a boolean stand for text: `args = ["-p", 8080]`. */
function isScalar(value: unknown): value is string | number | boolean {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
}

function parseRawExec(input: Config, report: Report): Config {
  reportUnsupported('rawExec', input, report);
  const known = [...RAW_EXEC_KEYS, ...unsupportedKeys('rawExec')];
  for (const key of Object.keys(input).filter((candidate) => !known.includes(candidate))) {
    report.refuse(`raw_exec has no setting ${quote(key)}; it takes ${RAW_EXEC_KEYS.join(', ')}`);
  }

  const config: Config = { command: input.command };
  if (typeof input.command !== 'string' || input.command === '') report.refuse('raw_exec needs a command, as a string');
  for (const key of ['args', 'denied_envvars']) {
    const values = input[key] ?? [];
    if (!Array.isArray(values) || !values.every(isScalar)) report.refuse(`${key} must be a list of strings`);
    else if (values.length > 0) config[key] = values.map(String);
  }
  const workDir = input.work_dir ?? '';
  if (typeof workDir === 'string' && /^(\/|\$\{)/.test(workDir)) config.work_dir = workDir;
  else if (workDir !== '') report.refuse('work_dir must be an absolute path');
  return config;
}

export function parseConfig(driver: string, input: Config, report: Report): Config {
  if (driver === 'raw_exec') return parseRawExec(input, report.within('config'));
  if (driver !== '') {
    report.warn(
      `Drover's agents have only the raw_exec driver, so a task that needs ${quote(driver)} will wait unplaced`,
    );
  }
  return input;
}
