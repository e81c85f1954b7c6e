import type { z } from 'zod';
import { block, capabilities, flag, textLike, texts } from './fields.js';

const namespaceMode = textLike(/^(|private|host)$/, '"private" or "host"').default('');

export const execSettings = {
  command: textLike(/./s, 'a string that is not empty'),
  args: texts,
  work_dir: textLike(/^(\/|$)/, 'an absolute path').default(''),
  denied_envvars: texts,
  pid_mode: namespaceMode,
  ipc_mode: namespaceMode,
  cap_add: capabilities,
  cap_drop: capabilities,
  cpu_hard_limit: flag,
};

/** It reads the settings of `raw_exec` too, which are a part of them. */
export const execConfigSchema = block(execSettings);
export type ExecConfig = z.output<typeof execConfigSchema>;
