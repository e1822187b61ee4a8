/** Lets through only http and https, so that a URL from another server cannot run a script. */
export function webAddress(url: string | null): string | undefined {
  return url !== null && /^https?:\/\//i.test(url) ? url : undefined;
}
