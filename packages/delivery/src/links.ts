import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';

/** What each kind of link holds, beside its user. One opens only for its own purpose. */
interface Claims {
  answers: { yes: boolean } & ({ visitId: string; venueId?: string } | { deliveryId: string });
  confirmations: { destinationId: string; addressStamp: string };
  unsubscriptions: { destinationId: string; addressStamp: string };
  oauth: { destinationId: string; flowId: string };
}

export type LinkClaims<Purpose extends keyof Claims> = Claims[Purpose] & { userId: string; expiresAt: number | null };

export function sealLink<Purpose extends keyof Claims>(
  { vault }: Pick<Platform, 'vault'>,
  purpose: Purpose,
  claims: LinkClaims<Purpose>,
): string {
  return vault.seal(claims, `link ${purpose}`);
}

export function linkUrl({ config }: Pick<Platform, 'config'>, path: string): string {
  return `${config.publicUrl}/api/v1/links/${path}`;
}

/** The Now page, where open questions show. */
export function dashboardUrl({ config }: Pick<Platform, 'config'>): string {
  return `${config.publicUrl}/`;
}

export function openLink<Purpose extends keyof Claims>(
  { vault, clock }: Pick<Platform, 'vault' | 'clock'>,
  purpose: Purpose,
  token: string,
): LinkClaims<Purpose> {
  try {
    const claims = vault.open<LinkClaims<Purpose>>(token, `link ${purpose}`);
    if (claims.expiresAt === null || claims.expiresAt > clock.now()) return claims;
  } catch {
    // A damaged link gets the same answer as an expired one.
  }
  throw new NotFoundError('link, or it has expired');
}
