const UNTRUSTED =
  /^(UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|(DEPTH_ZERO_)?SELF_SIGNED|CERT_(UNTRUSTED|SIGNATURE)|INVALID_CA)/;

const MEANINGS: readonly (readonly [RegExp, string])[] = [
  [UNTRUSTED, 'its certificate is not signed by a CA that is trusted here'],
  [/^CERT_HAS_EXPIRED/, 'its certificate has expired'],
  [/^CERT_NOT_YET_VALID/, 'its certificate is not valid yet'],
  [/^CERT_REVOKED/, 'its certificate was revoked'],
  [/^INVALID_PURPOSE/, "its certificate's extended key usage does not allow this use"],
  [/wrong.version.number|packet.length.too.long/i, 'it does not speak TLS'],
  [/alert.certificate.required/i, 'it requires a client certificate'],
  [
    /alert.(bad.certificate|unknown.ca|certificate.(unknown|expired|revoked))/i,
    'it requires a client certificate that it trusts',
  ],
  [
    /alert.(handshake.failure|protocol.version)/i,
    'it refused the TLS handshake, perhaps for want of a client certificate',
  ],
];

/**
 * What is wrong with the other end, as a clause, given an error or OpenSSL's code for it.
 * Undefined unless the fault is in how TLS is set up, which no retry mends.
 */
export function explainTlsError(error: unknown): string | undefined {
  const { code = error, message = '', reason = '' }: Record<string, unknown> = Object(error);
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return `its certificate is for another name (${String(reason)})`;
  const text = `${String(code)} ${String(message)}`;
  return MEANINGS.find(([pattern]) => pattern.test(text))?.[1];
}
