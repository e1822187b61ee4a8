import { type HoursWindow, PLACE_MODES, type PlaceDraft, type Position, type Ring, WEEKDAYS } from '@sojourn/core/geo';
import type { Findings } from './findings.ts';
import type { Row } from './row.ts';
import { listOf, objectOf, textOf } from './values/json.ts';
import { isBlank, type NumberStyle, numberOf } from './values/numbers.ts';
import { zoneNameOf } from './values/zones.ts';

type Setting = 'radius' | 'dwell' | 'cooldown' | 'mode' | 'timeZone' | 'hours' | 'message' | 'tags';

interface Rule<Value> {
  /** Undefined where the value breaks the rule. */
  read(value: unknown, style: NumberStyle | undefined): Value | undefined;
  demand: string;
}

const DURATION: Rule<number> = {
  read: (value, style) => numberFrom(0, numberOf(value, style)),
  demand: 'must be a number of seconds, 0 or more',
};

const RULES: { [Name in Setting]: Rule<PlaceDraft[Name]> } = {
  radius: {
    read: (value, style) => numberFrom(Number.MIN_VALUE, numberOf(value, style)),
    demand: 'must be a number of metres above 0',
  },
  dwell: DURATION,
  cooldown: DURATION,
  mode: {
    read: (value) => PLACE_MODES.find((mode) => mode === textOf(value).toLowerCase()),
    demand: `must be one of ${PLACE_MODES.join(', ')}`,
  },
  timeZone: { read: (value) => zoneNameOf(textOf(value)), demand: 'must be a name such as Europe/Berlin' },
  hours: { read: hoursOf, demand: 'must be a list such as [{"days":["mon","tue"],"from":"09:00","to":"17:00"}]' },
  message: { read: (value) => textOf(value) || undefined, demand: 'must be text' },
  tags: { read: tagsOf, demand: 'must be words with commas between them' },
};

/** Adds a place with the settings that its row gives. A polygon has no use for a radius. */
export function addPlace(
  found: Findings,
  row: Row,
  position: Position | undefined,
  polygon?: Ring[],
  key?: string,
): void {
  const name = textOf(row.cell(row.columns.name));
  const settings: Record<string, unknown> = polygon ? { polygon } : {};
  for (const [setting, rule] of Object.entries(RULES) as [Setting, Rule<unknown>][]) {
    const column = row.columns[setting];
    const value = row.cell(column);
    // A mode of "none" or "-" may well mean "do not check in", so it is not taken for an empty cell.
    const isUnset =
      setting === 'mode' ? value === undefined || (typeof value === 'string' && value.trim() === '') : isBlank(value);
    if (isUnset || (polygon && setting === 'radius')) continue;
    settings[setting] = rule.read(value, row.styleOf(column));
    if (settings[setting] !== undefined) continue;
    found.rejectPlace(name, setting, rule.demand);
    return;
  }
  if (position && !(Math.abs(position.lat) <= 90)) found.rejectPlace(name, 'latitude', 'must be from -90 to 90');
  else if (position && !(Math.abs(position.lon) <= 180))
    found.rejectPlace(name, 'longitude', 'must be from -180 to 180');
  else found.addPlace(position, { name, ...settings }, key);
}

function numberFrom(least: number, value: number | undefined): number | undefined {
  return value !== undefined && value >= least && Number.isFinite(value) ? value : undefined;
}

/** A list, as JSON or with commas, semicolons or bars. Other programs put other things under this name, which are ignored. */
function tagsOf(value: unknown): string[] {
  const text = (Array.isArray(value) ? value : [value]).map(textOf).join(',');
  const words = /^\[.*\]$/s.test(text) ? text.slice(1, -1).replace(/["']\s*,\s*["']|^\s*["']|["']\s*$/g, ',') : text;
  return text.startsWith('{')
    ? []
    : words
        .split(/[,;|\p{Cc}]/u)
        .map((tag) => tag.trim())
        .filter(Boolean);
}

function hoursOf(value: unknown): HoursWindow[] | undefined {
  let list = value;
  try {
    if (typeof value === 'string') list = JSON.parse(value);
  } catch {
    return undefined;
  }
  const windows = listOf(list).map(windowOf);
  return windows.length > 0 && windows.every((window) => window !== undefined) ? windows : undefined;
}

function windowOf(value: unknown): HoursWindow | undefined {
  const window = objectOf(value);
  const days = listOf(window.days).map((day) => WEEKDAYS.find((name) => textOf(day).toLowerCase().startsWith(name)));
  const [from, to] = [window.from, window.to].map((time) => /^([01]\d|2[0-3]):[0-5]\d$/.exec(clockOf(time))?.[0]);
  return from && to && days.length > 0 && days.every((day) => day !== undefined) ? { days, from, to } : undefined;
}

function clockOf(value: unknown): string {
  return textOf(value).padStart(5, '0').replace('24:00', '00:00');
}
