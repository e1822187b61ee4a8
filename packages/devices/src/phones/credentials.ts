/** A username names its own row, so finding it needs no index across users. */
const LOGIN = /^([0-9a-f]{20})-([0-9a-f]{20})[:.](.*)$/s;

export interface Login {
  userId: string;
  deviceId: string;
  password: string;
}

export function usernameOf(userId: string, deviceId: string): string {
  return `${userId}-${deviceId}`;
}

/** Username and password in one, for apps that have only a token or a URL to hold them. */
export function tokenOf({ userId, deviceId, password }: Login): string {
  return `${usernameOf(userId, deviceId)}.${password}`;
}

/** Reads an Authorization header, Basic or Bearer, or a bare token. */
export function readLogin(credential: string): Login | undefined {
  const [, scheme, value = credential] = /^(basic|bearer) +(.*)$/i.exec(credential) ?? [];
  const text = scheme?.toLowerCase() === 'basic' ? Buffer.from(value, 'base64').toString() : value;
  const [, userId, deviceId, password = ''] = LOGIN.exec(text.trim()) ?? [];
  return userId && deviceId ? { userId, deviceId, password } : undefined;
}
