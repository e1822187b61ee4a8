import type { Vault } from '@sojourn/runtime/vault';
import type { Connection, Secret } from '@sojourn/sources/poll/ask';
import type { SourceKind } from '@sojourn/sources/poll/trackers';
import type { PolledSource } from './tables.ts';

function secretContext(userId: string, sourceId: string): string {
  return `source ${userId} ${sourceId}`;
}

export function sealSecret(vault: Vault, userId: string, sourceId: string, secret: Secret): string {
  return vault.seal(secret, secretContext(userId, sourceId));
}

export function connectionOf<Kind extends SourceKind>(
  vault: Vault,
  userId: string,
  { id, kind, url, secret }: PolledSource<Kind>,
): Connection<Kind> {
  return { kind, url, ...vault.open<Secret>(secret, secretContext(userId, id)) };
}

/** A source whose sealed credentials can no longer be opened. New ones restart it, and it then catches up. */
export function withoutCredentials(vault: Vault, userId: string, source: PolledSource, problem: string): PolledSource {
  const status = source.status === 'paused' ? 'paused' : 'stopped';
  return { ...source, secret: sealSecret(vault, userId, source.id, {}), status, problem };
}
