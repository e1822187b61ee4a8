import { randomBytes } from 'node:crypto';
import nacl from 'tweetnacl';

const { keyLength, nonceLength, overheadLength } = nacl.secretbox;

/** The apps pad the passphrase with zeros, or cut it, and derive nothing from it. */
function keyOf(passphrase: string): Buffer {
  return Buffer.concat([Buffer.from(passphrase)], keyLength);
}

/** Undefined where `data` was changed, or sealed with another passphrase. */
export function decrypt(data: string, passphrase: string): string | undefined {
  const bytes = Buffer.from(data, 'base64');
  if (bytes.length < nonceLength + overheadLength) return undefined;
  const opened = nacl.secretbox.open(bytes.subarray(nonceLength), bytes.subarray(0, nonceLength), keyOf(passphrase));
  return opened ? Buffer.from(opened).toString() : undefined;
}

export function encrypt(message: object, passphrase: string): { _type: 'encrypted'; data: string } {
  const nonce = randomBytes(nonceLength);
  const box = nacl.secretbox(Buffer.from(JSON.stringify(message)), nonce, keyOf(passphrase));
  return { _type: 'encrypted', data: Buffer.concat([nonce, box]).toString('base64') };
}
