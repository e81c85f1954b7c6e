// What has been frozen: `level-N/versions.jsonl` for each format level, and `decoded.jsonl` for them all.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { decode, versionKeyOf } from '#libs/domain';

const versionSchema = z.object({
  type: z.string(),
  version: z.number(),
  /** Null for a version that was old before it was frozen. Only its fixtures guard it. */
  shape: z.array(z.unknown()).nullable(),
  /** As stored, each with the place among its kind's forms of the one that reads it. */
  fixtures: z.array(z.object({ form: z.number(), stored: z.unknown() })).min(1),
});
export type FrozenVersion = z.infer<typeof versionSchema> & { readonly level: number };
export type Fixture = FrozenVersion['fixtures'][number];

const decodedSchema = z.object({ of: z.string(), values: z.array(z.unknown()) });

function readLines<Line>(path: string, schema: z.ZodType<Line>): Line[] {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
  return lines.map((line) => decode(schema, line));
}

function writeLines(path: string, lines: readonly object[]): void {
  writeFileSync(
    path,
    lines
      .map((line) => `${JSON.stringify(line)}\n`)
      .sort()
      .join(''),
  );
}

export function frozenLevels(folder: string): number[] {
  return readdirSync(folder)
    .flatMap((name) => /^level-(\d+)$/.exec(name)?.slice(1).map(Number) ?? [])
    .sort((a, b) => a - b);
}

export class Frozen {
  readonly versions = new Map<string, FrozenVersion>();
  /** What each version's fixtures decode to today. */
  readonly decoded: Map<string, unknown[]>;

  constructor(private readonly folder: string) {
    for (const level of frozenLevels(folder)) {
      for (const line of readLines(this.fileOf(level, 'versions.jsonl'), versionSchema)) {
        this.versions.set(versionKeyOf(line), { ...line, level });
      }
    }
    this.decoded = new Map(
      readLines(join(folder, 'decoded.jsonl'), decodedSchema).map(({ of, values }) => [of, values]),
    );
  }

  fileOf(level: number, name: string): string {
    return join(this.folder, `level-${level}`, name);
  }

  isReleased(level: number): boolean {
    return existsSync(this.fileOf(level, 'RELEASED'));
  }

  release(level: number): void {
    writeFileSync(this.fileOf(level, 'RELEASED'), 'Nothing in this folder may change.\n');
  }

  save(level: number): void {
    mkdirSync(this.fileOf(level, '.'), { recursive: true });
    const versions = [...this.versions.values()].filter((version) => version.level === level);
    writeLines(
      this.fileOf(level, 'versions.jsonl'),
      versions.map(({ level: _, ...line }) => line),
    );
    writeLines(
      join(this.folder, 'decoded.jsonl'),
      [...this.decoded].map(([of, values]) => ({ of, values })),
    );
  }
}
