// Bundles the web UI into dist/apps/web/public, from where the API serves it.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const outdir = join(here, '../../dist/apps/web/public');

const { outputFiles, metafile } = await build({
  absWorkingDir: here,
  entryPoints: ['src/main.tsx', 'src/styles/style.css', 'src/icon.svg'],
  entryNames: '[name]-[hash]',
  loader: { '.woff2': 'file', '.svg': 'copy' },
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox128', 'safari17.5'],
  legalComments: 'none',
  metafile: true,
  write: false,
});

/** The licences of the packages that went in, which ask to travel with it. */
function licences() {
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(packages)].map((path) => {
    const { name, license } = JSON.parse(readFileSync(join(here, path, 'package.json'), 'utf8'));
    const file = readdirSync(join(here, path)).find((each) => /^licen[cs]e/i.test(each));
    return `${name} (${license})\n\n${file ? readFileSync(join(here, path, file), 'utf8') : ''}`;
  });
}

const names = outputFiles.map(({ path }) => basename(path));
const page = readFileSync(join(here, 'index.html'), 'utf8').replaceAll(
  /(?<=\/ui\/assets\/)(\w+)(\.\w+)/g,
  (_, stem, extension) => names.find((name) => name.startsWith(`${stem}-`) && name.endsWith(extension)),
);

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
for (const { path, contents } of outputFiles) writeFileSync(path, contents);
writeFileSync(join(outdir, 'licences.txt'), licences().join('\n\n'));
writeFileSync(join(outdir, 'index.html'), page);
