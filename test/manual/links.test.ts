import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import Slugger from 'github-slugger';
import { checkout } from '../support/drover-process.js';
import { pages, tokensOf } from './pages.js';

function relativeLinksOf(page: string) {
  return tokensOf(page)
    .flatMap((token) => (token.type === 'link' || token.type === 'image' ? [token.href] : []))
    .filter((href) => !URL.canParse(href))
    .map((href) => {
      const [path, anchor] = href.split('#');
      return { href, file: path ? join(dirname(page), decodeURIComponent(path)) : page, anchor };
    });
}

function anchorsOf(page: string) {
  const slugger = new Slugger();
  return tokensOf(page).flatMap((token) => (token.type === 'heading' ? [slugger.slug(token.text)] : []));
}

test.each(pages)('every relative link and anchor in %s resolves', (page) => {
  const broken = relativeLinksOf(page).filter(
    ({ file, anchor }) => !existsSync(join(checkout, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ href }) => href)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = ['README.md', ...relativeLinksOf('README.md').map(({ file }) => file)];
  expect(pages.filter((page) => !linked.includes(page))).toEqual([]);
});
