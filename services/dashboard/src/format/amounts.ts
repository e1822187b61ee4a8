function inTwoUnits(count: number, perLarge: number, large: string, small: string): string {
  const rest = count % perLarge;
  return `${Math.floor(count / perLarge)} ${large}${rest > 0 ? ` ${rest} ${small}` : ''}`;
}

/** "45 s", "4 min 30 s", "2 h 5 min" or "3 d 4 h". */
export function formatDuration(exactSeconds: number): string {
  const seconds = Math.max(0, Math.round(exactSeconds));
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 600) return inTwoUnits(seconds, 60, 'min', 's');
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return inTwoUnits(minutes, 60, 'h', 'min');
  return inTwoUnits(Math.round(minutes / 60), 24, 'd', 'h');
}

/** In whole minutes, as fixes cannot time a stay to the second. */
export function formatStay(seconds: number): string {
  return formatDuration(Math.max(1, Math.round(seconds / 60)) * 60);
}

export function formatDistance(metres: number): string {
  if (Math.round(metres) < 1000) return `${Math.round(metres)} m`;
  return `${(metres / 1000).toLocaleString(undefined, { maximumFractionDigits: metres < 10_000 ? 1 : 0 })} km`;
}

/** "1 place", or "1,200 places". */
export function formatCount(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}
