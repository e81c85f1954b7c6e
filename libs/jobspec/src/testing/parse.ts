import { parseJobFile, Source, type JobFileOptions } from '../index.js';

export function parse(text: string, options?: JobFileOptions): ReturnType<typeof JSON.parse> {
  return parseJobFile(new Source('job.hcl', text), options).job;
}

export function inTask(text: string): string {
  return `job "j" {\ngroup "g" {\ntask "t" {\n${text}\n}\n}\n}\n`;
}

/** What an expression gives in a driver's config. It starts at line 5, column 6. */
export function valueOf(expression: string, before = '', options?: JobFileOptions): unknown {
  return parse(inTask(`config {\nx = [${expression}\n]\n}`) + before, options).TaskGroups[0].Tasks[0].Config.x[0];
}
