export interface Position {
  lat: number;
  lon: number;
}

/** What the phone itself concluded, beside the position. */
export type Hint =
  /** A keep-alive that may repeat a cached position. */
  | 'ping'
  /** The phone crossed into, or out of, a region that it watches. Passing through also does that. */
  | 'entered'
  | 'exited'
  /** The phone's own visit detection: it has stopped here, or has moved on from here. */
  | 'stopped'
  | 'resumed'
  /** The device has just left this circle. Where it went is unknown, and no fix from there need follow. */
  | 'left';

/** One measured position, as a protocol or file gives it. All times in Sojourn are epoch milliseconds. */
export interface Reading extends Position {
  /** When it was measured, by the device's clock. */
  time: number;
  /** Metres. Absent means unknown, never 0. */
  accuracy?: number;
  /** Metres a second. Absent means unknown, never 0. */
  speed?: number;
  /** When the app wrote the message, by the phone's clock, where it says so. */
  written?: number;
  hint?: Hint;
}

/** A reading from a known device, once it has reached us. */
export interface Fix extends Reading {
  device: string;
  /** When it reached us, by the server's clock. */
  received: number;
}

/** Devices send 0,0 for "no fix". One coordinate at 0 is a real place. */
export function isUsablePosition({ lat, lon }: Position): boolean {
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 && (lat !== 0 || lon !== 0);
}
