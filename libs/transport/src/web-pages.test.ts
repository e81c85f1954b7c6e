import { expect, test } from '@jest/globals';
import { refusalOfWebPage } from './web-pages.js';

const names = { hosts: ['api', '*.corp.test'] };

test.each(['127.0.0.1:4646', '[::1]:4646', '10.1.2.3', 'LOCALHOST.:80', 'a.localhost', 'api:4646', 'x.y.corp.test'])(
  'the host %s is served',
  (host) => expect(refusalOfWebPage({ host }, names)).toBeUndefined(),
);

test.each([
  'page.test',
  '127.0.0.1.page.test',
  'localhost.page.test',
  'notcorp.test',
  'api.page.test',
  'a@127.0.0.1',
  '',
])('the host "%s" is not', (host) => expect(refusalOfWebPage({ host }, names)).toMatch(/--allow-host|not a host/));

test('* allows any name, and still no other origin', () => {
  expect(refusalOfWebPage({ host: 'any.test' }, { hosts: ['*'] })).toBeUndefined();
  expect(refusalOfWebPage({ host: 'any.test', origin: 'http://page.test' }, { hosts: ['*'] })).toContain('origin');
});
