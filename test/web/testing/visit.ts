import { chromium, type Browser, type BrowserContext, type Locator, type Page } from 'playwright-core';
import { findOnPath } from '../../../apps/cli/src/dev/programs.js';
import type { Cluster } from '../../support/cluster.js';

/** As `until`: generous, and under Jest's own limit, so that a failure says what was awaited. */
const TIMEOUT_MS = 150_000;

export function launchChromium(): Promise<Browser> {
  const executablePath = findOnPath('chromium');
  if (!executablePath) throw new Error('Install chromium.');
  // No name resolves, so neither a page nor the browser itself can leave loopback.
  return chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
}

/** One person's browser, which notes every request, and all that should never happen. */
export class Visit {
  readonly requests: string[] = [];
  readonly faults: string[] = [];

  private constructor(
    readonly context: BrowserContext,
    readonly page: Page,
  ) {
    context.on('request', (request) => this.requests.push(request.url()));
    context.on('weberror', (error) => this.faults.push(error.error().message));
    context.on('console', (message) => {
      // An answer such as 403 is logged too, and is the page's to show.
      const isFault = message.type() === 'error' && !message.text().startsWith('Failed to load resource');
      if (isFault) this.faults.push(message.text());
    });
  }

  static async begin(browser: Browser, baseURL: string): Promise<Visit> {
    const context = await browser.newContext({ baseURL });
    context.setDefaultTimeout(TIMEOUT_MS);
    return new Visit(context, await context.newPage());
  }

  /** Waits for some text in the page's content. */
  sees(text: string | RegExp): Promise<void> {
    return this.page.getByRole('main').getByText(text).first().waitFor();
  }

  heading(name: string): Promise<void> {
    return this.page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  follow(name: string): Promise<void> {
    return this.page.getByRole('main').getByRole('link', { name, exact: true }).first().click();
  }

  tab(name: string): Promise<void> {
    return this.page.getByRole('navigation', { name: 'Tabs' }).getByRole('link', { name }).click();
  }

  /** Presses a button that asks first, and confirms. */
  async act(name: string): Promise<void> {
    await this.button(name).first().click();
    await this.confirm(name);
  }

  async confirm(name: string): Promise<void> {
    const dialog = this.page.getByRole('dialog');
    await dialog.getByRole('button', { name, exact: true }).click();
    await dialog.waitFor({ state: 'detached' });
  }
}

/** What the stories share. `visit` is new for each test. */
export interface Scene {
  cluster: Cluster;
  visit: Visit;
  /** The API of the region `eu`, which has ACLs and no nodes. */
  guardedUrl: string;
}
