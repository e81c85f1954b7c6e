import { expect, test } from '@jest/globals';
import { listenerOf } from './listener.js';

// Nothing here listens.
test.each(['127.0.0.1', '127.9.9.9', '::1', '::ffff:127.0.0.1', 'localhost'])('%s needs no ACLs', (bind) => {
  expect(listenerOf({ bind }).host).toBe(bind);
});

test.each(['0.0.0.0', '::', '192.0.2.1', '127.0.0.1.example.test'])('%s needs ACLs, or the flag', (bind) => {
  expect(() => listenerOf({ bind })).toThrow('--insecure-no-acl');
  expect([listenerOf({ bind, acl: true }).host, listenerOf({ bind, insecureNoAcl: true }).host]).toEqual([bind, bind]);
});

test('a TLS flag that would do nothing is refused', () => {
  expect(() => listenerOf({ bind: '::1', tlsVerifyClients: true })).toThrow('needs --tls-cert');
  expect(() => listenerOf({ bind: '::1', tlsCa: 'ca.pem' })).toThrow('no use without --tls-cert');
});
