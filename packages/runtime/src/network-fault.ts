import { PrivateAddressError } from './host-guard.ts';

const TLS_HANDSHAKE_CODE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|WRONG_VERSION_NUMBER/;
const NOT_TLS = /wrong version number|packet length too long|unknown protocol|before secure TLS connection/;

export const NO_ANSWER = 'No whole answer came in time. Check that the server is running, and its address and port.';

/** The first match holds. Each is tried on codes and messages alike, as the mail library overwrites the code. */
const FAULTS: [RegExp, string][] = [
  [/ENOTFOUND/, 'No server has that name. Check the address.'],
  [
    /EAI_/,
    "The server's name could not be looked up. Check the address, and the DNS of the machine that runs Sojourn.",
  ],
  [/ECONNREFUSED/, 'Nothing is listening at that address and port. Check both, and that the server is running.'],
  [
    /EHOSTUNREACH|EHOSTDOWN|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL/,
    'There is no route to that address from the machine that runs Sojourn. Check the address, and that the server is on.',
  ],
  [/ALTNAME|does not match certificate/, "The server's certificate is for another name. Use the name that it is for."],
  [/CERT_HAS_EXPIRED|certificate has expired/, "The server's certificate has expired. Renew it there."],
  [
    /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|certificate/,
    "The server's certificate is not trusted. Give it one from a public authority, or have the operator add yours to NODE_EXTRA_CA_CERTS.",
  ],
  [NOT_TLS, 'The server does not speak TLS on that port. Check the port, or use http:// or switch TLS off.'],
  [
    /EPROTO|ERR_SSL_|SSL routines/,
    "No secure connection could be agreed. Check the port, and the server's TLS settings.",
  ],
  [/HPE_/, 'What answers on that port is not a web server. Check the port, and whether the address needs https://.'],
  [
    /ECONNRESET|EPIPE|stream has been aborted|Connection closed/,
    'The server cut the connection. If that goes on, check the port, and whether it needs TLS.',
  ],
  [/ETIMEDOUT|ECONNABORTED|ERR_CANCELED|TimeoutError|AbortError/, NO_ANSWER],
];

/** For a client that reports no error of its own when the server closes the connection, or stays silent. */
export function socketError(code: 'ECONNRESET' | 'ETIMEDOUT'): Error {
  return Object.assign(new Error(code), { code });
}

/** The error and its chain of causes, since clients wrap the system error that says what happened. */
export function causesOf(error: unknown): NodeJS.ErrnoException[] {
  if (!(error instanceof Error)) return [];
  return [error, ...causesOf(error instanceof AggregateError ? error.errors[0] : error.cause)];
}

/** Whether the error proves that no request reached the server. */
export function neverConnected(error: unknown): boolean {
  return causesOf(error).some(
    (cause) =>
      cause instanceof PrivateAddressError ||
      cause.syscall === 'connect' ||
      cause.syscall === 'getaddrinfo' ||
      TLS_HANDSHAKE_CODE.test(String(cause.code)) ||
      // A failed handshake is reported by the first write, which was waiting for it.
      (cause.syscall === 'write' && NOT_TLS.test(cause.message)),
  );
}

/** What is wrong with a connection and what to do, in words for a user. They never quote the server. */
export function describeNetworkFault(error: unknown): string {
  const causes = causesOf(error);
  const refusal = causes.find((cause) => cause instanceof PrivateAddressError);
  if (refusal) return refusal.message;
  const raw = causes.map(({ name, code, message }) => `${name} ${code} ${message}`).join('\n');
  const known = FAULTS.find(([pattern]) => pattern.test(raw));
  return known?.[1] ?? 'The server gave no answer that Sojourn could use. Check the address and port.';
}
