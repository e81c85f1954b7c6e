import { afterAll, afterEach, beforeAll, describe, jest } from '@jest/globals';
import { failures } from './regions/failures.js';
import { forwarding } from './regions/forwarding.js';
import { inbox } from './regions/inbox.js';
import { replication } from './regions/replication.js';
import { TEST_TIMEOUT_MS } from './testing/region.js';
import { Site } from './testing/site.js';

jest.setTimeout(TEST_TIMEOUT_MS);
const sites = { us: new Site('us'), eu: new Site('eu'), ap: new Site('ap') };
const { us, eu, ap } = sites;
const all = [us, eu, ap];

async function heal() {
  await Promise.all(all.map(({ link }) => link.connect()));
}

async function untilCaughtUp() {
  await Promise.all(all.map((site) => site.untilReplication(({ CaughtUp }) => CaughtUp)));
}

beforeAll(async () => {
  await heal();
  await Promise.all([eu.start('us', all), ap.start('us', all), us.start('us', [eu])]);
  await untilCaughtUp();
});

afterEach(() => heal().then(untilCaughtUp));

afterAll(async () => {
  await Promise.all(all.map((site) => site.stop().finally(() => site.link.cut())));
});

describe('replication', () => replication(sites));
describe('forwarding', () => forwarding(sites));
describe('failures', () => failures(sites));
describe('the inbox', () => inbox(sites));
