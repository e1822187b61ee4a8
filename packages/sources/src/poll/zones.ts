import type { Position, Reading } from '@sojourn/core/geo';

/** A circle that the server's user has drawn and named. */
export interface Zone extends Position {
  id: string;
  name: string;
  radius: number | undefined;
}

/** An arrival or a departure for which the server knows no position, such as one that a router saw. */
export interface ZoneReport {
  time: number;
  /** The id or the name of each zone that held the device. */
  zones: string[];
  hint: 'stopped' | 'left';
}

export type Report = Reading | ZoneReport;

export function isZoneReport(report: Report): report is ZoneReport {
  return 'zones' in report;
}

/** A name that several zones share says nothing of where the device is. */
function findZone(zones: Zone[], idOrName: string): Zone[] {
  const found = zones.filter(({ id, name }) => id === idOrName || name === idOrName);
  return found.length === 1 ? found : [];
}

/** Turns each zone report into a fix at the centre of its smallest zone, with that zone's radius as its accuracy. */
export function locate(reports: Report[], zones: Zone[]): Reading[] {
  return reports.flatMap((report) => {
    if (!isZoneReport(report)) return [report];
    const { time, hint } = report;
    const [smallest] = report.zones
      .flatMap((idOrName) => findZone(zones, idOrName))
      .sort((a, b) => (a.radius ?? 0) - (b.radius ?? 0));
    return smallest ? [{ time, lat: smallest.lat, lon: smallest.lon, accuracy: smallest.radius, hint }] : [];
  });
}
