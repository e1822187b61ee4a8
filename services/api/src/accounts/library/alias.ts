const DOMAIN = '@users.sojourn.invalid';

/** The library refuses addresses that Sojourn takes, such as me@localhost, so it signs users in under this one. */
export function aliasOf(userId: string): string {
  return `${userId}${DOMAIN}`;
}

export function userIdOfAlias(email: string): string | undefined {
  return email.endsWith(DOMAIN) ? email.slice(0, -DOMAIN.length) : undefined;
}
