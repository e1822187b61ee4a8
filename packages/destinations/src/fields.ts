import { z } from 'zod';

const MAX_URL_CHARACTERS = 2000;

export function urlField(): z.ZodURL {
  return z
    .url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' })
    .max(MAX_URL_CHARACTERS);
}

export function textField(): z.ZodString {
  return z.string().trim().min(1, 'must not be empty').max(200);
}

export function secretField(title: string, description?: string): z.ZodOptional<z.ZodString> {
  return z.string().min(1, 'must not be empty').max(1000).optional().meta({ title, description, writeOnly: true });
}

export function hostField(): z.ZodString {
  return textField().regex(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, 'must be a host name or address, with no port');
}

export function portField(): z.ZodNumber {
  return z.number().int().min(1).max(65_535);
}

/** The address of a server, which people often type without its scheme. */
export function serverField(): z.ZodType<string, string> {
  return z
    .string()
    .trim()
    .transform((text) => (text.includes('://') ? text : `https://${text}`).replace(/(?<!\/)\/+$/, ''))
    .pipe(urlField().refine((url) => !/[@?#]/.test(url), 'must be the address of the server alone'));
}
