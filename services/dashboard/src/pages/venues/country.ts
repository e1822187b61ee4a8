const COUNTRIES = new Intl.DisplayNames('en-GB', { type: 'region' });

/** The name for an ISO 3166 code. */
export function countryOf(code: string): string {
  return COUNTRIES.of(code) ?? code;
}
