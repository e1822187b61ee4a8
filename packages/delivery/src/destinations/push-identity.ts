import { createECDH } from 'node:crypto';
import type { PushIdentity } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';

/** The keys follow from the secret, so every process has the same and none is stored. */
export function pushIdentityOf({ vault, config }: Pick<Platform, 'vault' | 'config'>): PushIdentity {
  const [pair, privateKey] = [createECDH('prime256v1'), vault.keyFor('web-push')];
  pair.setPrivateKey(privateKey);
  const { protocol, origin, hostname } = new URL(config.publicUrl);
  return {
    // The contact must be an https: or mailto: address.
    subject: protocol === 'https:' ? origin : `mailto:sojourn@${hostname}`,
    publicKey: pair.getPublicKey('base64url'),
    privateKey: privateKey.toString('base64url'),
  };
}
