// In this order, because each browser also claims to be those after it.
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { Android: /Android/, iOS: /iPhone|iPad/, Windows: /Windows/, macOS: /Mac OS/, Linux: /Linux/ };

export function describeBrowser(userAgent: string): string {
  const found = [BROWSERS, SYSTEMS].flatMap(
    (names) => Object.entries(names).find(([, mark]) => mark.test(userAgent))?.[0] ?? [],
  );
  return found.join(' on ') || 'Unknown browser';
}
