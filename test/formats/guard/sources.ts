import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The only files that may parse JSON for themselves. None of what they read is Drover's own stored or sent value. */
const PARSERS: Readonly<Record<string, string>> = {
  'libs/domain/src/schema/decode.ts': 'the door itself',
  'libs/domain/src/filter/tokens.ts': "a string in a user's filter",
  'libs/domain/src/template/functions/encodings.ts': "a template's parseJSON",
  'libs/jobspec/src/hcl/parse-json.ts': "a user's job file",
  'apps/api/src/http/body.ts': "a user's request",
  'apps/api/src/wire/json-schema.ts': 'a copy of a JSON Schema',
  'apps/agent/src/drivers/docker/engine.ts': "the Docker engine's answers",
  'apps/agent/src/drivers/docker/images.ts': "Docker's credentials file and helpers",
  'apps/cli/src/remote/remote.ts': 'an HTTP answer, for a user',
  'apps/web/src/api/json.ts': "HTTP answers, and a user's job file, in a browser",
  'apps/cli/src/dev/welcome.ts': 'the example job',
  'apps/cli/src/installation.ts': 'package.json',
};
const BRAND_MAKER = 'libs/domain/src/schema/decode.ts';

/** Also `JSON['parse']` and `const { parse } = JSON`. */
const PARSES = /\bJSON\s*(?:\??\.\s*parse\b|\[)|=\s*JSON\s*;/g;
/** A cast or a predicate that names the brand or passes for it, or another name for the brand. */
const FORGES = /\b(?:as|is)\s+(?:readonly\s+|\w+<)*Current\s*<|\bas\s+(?:never|any)\s*[,;)\]}]|\bCurrent\s+as\s/g;
const COMMENT_LINE = /^\s*(?:\/\/|\/\*.*\*\/\s*$|\/\*\*?\s*$|\*(?:\s|$)).*$/gm;

export interface Source {
  /** From the checkout's root. */
  readonly path: string;
  readonly text: string;
}

/** The product's source, without its tests. */
export function readSources(root: string): Source[] {
  return ['apps', 'libs']
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
    )
    .filter((path) => /\.tsx?$/.test(path) && !/\.test\.ts$|\/testing\//.test(path))
    .sort()
    .map((path) => ({ path, text: readFileSync(join(root, path), 'utf8') }));
}

/** What the compiler cannot refuse: `JSON.parse` returns `any`, and a cast is taken at its word. */
export function bypasses({ path, text }: Source): string[] {
  const code = text.replace(COMMENT_LINE, (comment) => comment.replace(/[^\n]/g, ''));
  const places = (pattern: RegExp): string[] =>
    [...code.matchAll(pattern)].map(({ index }) => `${path}:${code.slice(0, index).split('\n').length}`);
  return [
    ...(Object.hasOwn(PARSERS, path) ? [] : places(PARSES)).map(
      (place) =>
        `${place} bypasses decode with JSON.parse. Read it through decode, or, if it is a user's input, ` +
        'list the file in test/formats/guard/sources.ts.',
    ),
    ...(path === BRAND_MAKER ? [] : places(FORGES)).map(
      (place) => `${place} bypasses decode with a cast. Only decode may make a Current value.`,
    ),
  ];
}

export function declaresKinds({ text }: Source): boolean {
  return /\b(?:family|document)(?:<[^>]*>)?\(/.test(text);
}
