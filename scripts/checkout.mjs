// Brings a checkout up to date. It uses only Node itself, since nothing may be installed yet.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const SOURCE_FOLDERS = ['apps', 'libs', 'test/faults', 'test/formats', 'test/simulator', 'test/support'];
const BUILT_FROM = join(root, 'dist', '.built-from');

/** Runs npm in the checkout, also from within a global install, and exits if it fails. */
function npm(command, ...args) {
  const here = ['--global=false', '--prefix', root];
  const { status } = spawnSync('npm', [command, ...here, ...args], { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function packagesIn(lockFile) {
  const file = join(root, lockFile);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional, devOptional }]) =>
      path === '' || optional || devOptional || installed[path]?.version === version,
  );
}

/** Changes whenever a source file is added, removed or written. */
function sourceFingerprint() {
  const sources = SOURCE_FOLDERS.filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => /\.(tsx?|mjs|css|html|svg)$/.test(file) && !file.endsWith('.test.ts'));
  const hash = createHash('sha256');
  for (const file of [...sources.sort((a, b) => a.localeCompare(b)), 'tsconfig.json', 'package-lock.json']) {
    hash.update(`${file} ${statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs}\n`);
  }
  return hash.digest('hex');
}

export function install() {
  console.error('Installing dependencies');
  // With scripts, it would run "prepare", and so build twice.
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}

export function compile() {
  console.error('Compiling');
  npm('exec', '--no', '--', 'tsc', '-p', 'tsconfig.json');
  npm('run', '--silent', 'build:web');
}

export function build() {
  const fingerprint = sourceFingerprint();
  console.error('Building');
  npm('run', '--silent', 'build');
  writeFileSync(BUILT_FROM, fingerprint);
}

export function installAndBuildIfNeeded() {
  if (!isInstalled()) install();
  if (!existsSync(BUILT_FROM) || readFileSync(BUILT_FROM, 'utf8') !== sourceFingerprint()) build();
}
