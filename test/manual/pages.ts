import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type MarkedToken } from 'marked';
import { checkout } from '../support/drover-process.js';

/** Every page of the manual, as a path from the checkout. */
export const pages: readonly string[] = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(checkout, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];

/** A page's tokens in reading order, with those inside tables and lists. */
export function tokensOf(page: string): MarkedToken[] {
  const tokens: MarkedToken[] = [];
  const markdown = readFileSync(join(checkout, page), 'utf8');
  void marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token as MarkedToken));
  return tokens;
}
