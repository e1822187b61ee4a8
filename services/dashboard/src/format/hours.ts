function split(seconds: number): [hours: number, minutes: number] {
  const minutes = Math.round(seconds / 60);
  return [Math.floor(minutes / 60), minutes % 60];
}

/** A total, which never turns into days: "45 min", "37 h 30 min", and from 100 hours "1,204 h". */
export function formatHours(seconds: number): string {
  const [hours, minutes] = split(seconds);
  if (hours >= 100) return `${Math.round(seconds / 3600).toLocaleString()} h`;
  if (hours > 0) return minutes > 0 ? `${hours} h ${minutes} min` : `${hours} h`;
  return minutes === 0 && seconds > 0 ? 'under 1 min' : `${minutes} min`;
}

/** What goes with every total. */
export function formatEstimated({ seconds, estimated }: { seconds: number; estimated: number }): string {
  if (estimated === 0) return 'none estimated';
  return `${estimated >= seconds ? 'all' : formatHours(estimated)} estimated`;
}

/** "7:30". */
export function formatHoursAndMinutes(seconds: number): string {
  const [hours, minutes] = split(seconds);
  return `${hours}:${String(minutes).padStart(2, '0')}`;
}

const DECIMAL = new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** "7.50". */
export function formatDecimalHours(seconds: number): string {
  return DECIMAL.format(seconds / 3600);
}
