import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { dockerSettings } from '../driver/docker-config.js';
import { block } from '../driver/fields.js';
import { execSettings } from '../driver/process-config.js';
import { describeFault } from '../driver/read-config.js';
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

/** A slip of this many letters gets a suggestion. */
const MAX_TYPO_DISTANCE = 3;
const MAX_SETTING_LENGTH = 64;

/** Nomad's settings that change nothing here, and why. */
const IGNORED = new Map([
  ['docker container_exists_attempts', 'a container that is in the way is removed'],
  ['docker isolation', 'it is for Windows'],
]);

/** A reference stands for one value, never for a list or a block. */
const wantsList = (issue: z.core.$ZodIssue): boolean =>
  issue.code === 'invalid_type' && ['array', 'object', 'record'].includes(issue.expected);

function checkerOf(driver: string, settings: z.ZodRawShape): (input: Config, report: Report) => Config {
  const names = Object.keys(settings);
  const schema = block(settings);
  const isKept = (key: string, report: Report): boolean => {
    if (names.includes(key)) return true;
    const reason = IGNORED.get(`${driver} ${key}`);
    const near = closest(key.slice(0, MAX_SETTING_LENGTH), names);
    const hint = distance(key.slice(0, MAX_SETTING_LENGTH), near) <= MAX_TYPO_DISTANCE ? `; did you mean ${near}?` : '';
    if (reason) report.warn(`${key} is ignored: ${reason}`);
    else report.refuse(`${driver} has no setting ${quote(key)}${hint}`);
    return false;
  };
  // The settings are stored as they were written, and read again on the node, once their references are filled in.
  return (input, report) => {
    const config = Object.fromEntries(
      Object.entries(input).filter(([key, value]) => value !== null && isKept(key, report)),
    );
    for (const issue of schema.safeParse(config, { reportInput: true }).error?.issues ?? []) {
      if (!wantsList(issue) && typeof issue.input === 'string' && issue.input.includes('${')) continue;
      const isMissing = issue.input === undefined && issue.path.length === 1;
      report.refuse(isMissing ? `${driver} needs the setting ${String(issue.path[0])}` : describeFault(issue));
    }
    return config;
  };
}

const PARSERS = new Map([
  ['raw_exec', parseRawExec],
  ['exec', checkerOf('exec', execSettings)],
  ['docker', checkerOf('docker', dockerSettings)],
]);

const WAYS_OUT = new Map([
  ['java', 'use exec with command = "java" and args = ["-jar", ...]'],
  ['podman', 'use docker, which takes nearly the same config'],
  ['containerd-driver', 'use docker'],
  ['exec2', 'use exec'],
  ['qemu', 'use raw_exec with the qemu-system command'],
]);

export function parseConfig(driver: string, input: Config, report: Report): Config {
  const parse = PARSERS.get(driver);
  if (parse) return parse(input, report.within('config'));
  if (driver !== '') {
    const wayOut = WAYS_OUT.get(driver) ?? 'use docker, exec or raw_exec';
    report.warn(`Drover has no such driver, so a task that needs ${quote(driver)} will wait unplaced; ${wayOut}`);
  }
  return input;
}
