import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto';
import { startStandIn } from './http.ts';

const MOST_BYTES = 4096;
const refusal = (status, reason) => ({ status, body: { reason } });
const REPLIES = {
  limit: { ...refusal(429, 'TooManyRequests'), headers: { 'retry-after': '3' } },
  refusal: refusal(413, 'PayloadTooLarge'),
};

/** Opens a message of one record as a browser does, by RFC 8291 and RFC 8188. */
export function decrypt(message, pair, auth) {
  const [salt, recordAt] = [message.subarray(0, 16), 21 + message[20]];
  const sender = message.subarray(21, recordAt);
  const info = Buffer.concat([Buffer.from('WebPush: info\0'), pair.getPublicKey(), sender]);
  const material = hkdfSync('sha256', pair.computeSecret(sender), auth, info, 32);
  const derive = (what, length) =>
    Buffer.from(hkdfSync('sha256', material, salt, `Content-Encoding: ${what}\0`, length));
  const decipher = createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12));
  decipher.setAuthTag(message.subarray(-16));
  const padded = Buffer.concat([decipher.update(message.subarray(recordAt, -16)), decipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}

/** The key that signed a request as RFC 8292 asks, if one did. */
function signerOf(authorization, origin) {
  const [, signed, signature, signer] = /^vapid t=(\S+)\.([\w-]+), ?k=([\w-]+)$/.exec(authorization) ?? [];
  if (!signer) return undefined;
  const point = Buffer.from(signer, 'base64url');
  const [x, y] = [1, 33].map((at) => point.toString('base64url', at, at + 32));
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  const [{ alg }, { aud, exp, sub }] = signed.split('.').map((part) => JSON.parse(Buffer.from(part, 'base64url')));
  const secondsLeft = exp - Date.now() / 1000;
  const isValid =
    verify('sha256', Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363' }, Buffer.from(signature, 'base64url')) &&
    alg === 'ES256' &&
    aud === origin &&
    secondsLeft > 0 &&
    secondsLeft <= 86_400 &&
    /^(https:|mailto:)/.test(sub);
  return isValid ? signer : undefined;
}

/** A push service by RFC 8030, and the browser behind it. An account is a subscription, and its `posts` are decrypted. */
export async function startPushService() {
  const standIn = await startStandIn({
    'POST /*': ({ segments: [id], accounts, headers, bytes }) => {
      const account = accounts.get(id);
      if (!account || account.expired) return { status: 404 };
      if (account.revoked) return refusal(410, 'Unregistered');
      const signer = signerOf(headers.authorization, standIn.url);
      if (!signer) return refusal(403, 'BadJwtToken');
      if (!/^\d+$/.test(headers.ttl)) return refusal(400, 'BadTtl');
      if (!/^[\w-]{0,32}$/.test(headers.topic ?? '')) return refusal(400, 'BadWebPushTopic');
      if (headers['content-encoding'] !== 'aes128gcm') return refusal(400, 'BadWebPushRequest');
      if (bytes.length > MOST_BYTES) return REPLIES.refusal;
      return account.receive(() => {
        const payload = decrypt(bytes, account.pair, account.auth);
        account.posts.push({ ...JSON.parse(payload), payload, headers, signer });
        return { status: 201, body: '' };
      }, REPLIES);
    },
  });
  return {
    ...standIn,
    open() {
      const pair = createECDH('prime256v1');
      pair.generateKeys();
      return Object.assign(standIn.open(), { pair, auth: randomBytes(16) });
    },
    settings: ({ id, pair, auth }) => ({
      endpoint: `${standIn.url}/${id}`,
      p256dh: pair.getPublicKey('base64url'),
      auth: auth.toString('base64url'),
    }),
  };
}
