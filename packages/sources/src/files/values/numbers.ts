const BLANK = /^\s*(null|none|nil|nan|n\/?a|#n\/a|\\n|undefined|unknown|[-–—?])?\s*$/i;
const NUMBER_AND_UNIT = /^([+-]?[\d.,][\d.,' ’]*(?:e[+-]?\d+)?)\s*([a-z/]*)$/;

/** Maps each spelling of a unit to its size in the base unit: metres, seconds or metres a second. */
export type Units = ReadonlyMap<string, number>;

function units(sizes: Record<string, number>): Units {
  return new Map(Object.entries(sizes).flatMap(([names, size]) => names.split(' ').map((name) => [name, size])));
}

export const NO_UNITS = units({});
export const METRES = units({
  'm metre metres meter meters': 1,
  mm: 0.001,
  cm: 0.01,
  km: 1000,
  'ft feet': 0.3048,
  'yd yards': 0.9144,
  'mi miles': 1609.344,
});
export const SECONDS = units({
  's sec secs second seconds': 1,
  ms: 0.001,
  'min mins minute minutes': 60,
  'h hr hrs hour hours': 3600,
});
export const METRES_A_SECOND = units({
  'ms mps meterspersecond metrespersecond': 1,
  'kmh kph kmph kmhr': 1 / 3.6,
  mph: 0.44704,
  'kn kt kts knots': 1852 / 3600,
});

/** Nothing, or one of the ways that programs and people write "nothing". */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (typeof value === 'string' && BLANK.test(value));
}

export interface NumberStyle {
  units?: Units;
  /** The size of the unit that the column is in, for values that name none. */
  scale?: number;
  /** Settles whether 1,500 and 1.500 are a thousand and a half or one and a half. */
  decimalComma?: boolean;
}

/** Undefined where there is no value, and NaN where there is one that is not a number. */
export function numberOf(value: unknown, style: NumberStyle = {}): number | undefined {
  const { units = NO_UNITS, scale = 1, decimalComma = false } = style;
  if (typeof value === 'number') return value * scale;
  if (typeof value !== 'string') return isBlank(value) ? undefined : Number.NaN;
  const plain = decimalComma ? Number.NaN : Number(value);
  if (Number.isFinite(plain) && (plain !== 0 || value.includes('0'))) return plain * scale;
  if (isBlank(value)) return undefined;
  const [, digits, unit] = NUMBER_AND_UNIT.exec(value.normalize('NFKC').trim().toLowerCase().replace('−', '-')) ?? [];
  if (digits === undefined) return Number.NaN;
  const size = unit ? (units.get(unit.replace('/', '')) ?? Number.NaN) : scale;
  return Number(withoutGrouping(digits.trim(), decimalComma).replace(',', '.')) * size;
}

function withoutGrouping(digits: string, decimalComma: boolean): string {
  const [, mark, groups = '', fraction] =
    /^[+-]?[1-9]\d{0,2}([.,' ’])(\d{3}(?:\1\d{3})*)([.,]\d+)?$/.exec(digits) ?? [];
  const isDecimalMark = mark === (decimalComma ? ',' : '.') && groups.length === 3 && !fraction;
  return mark === undefined || isDecimalMark || fraction?.startsWith(mark) ? digits : digits.replaceAll(mark, '');
}

/** Phones write -1, and some 0, for an accuracy that they do not know. */
export function accuracyOf(value: unknown, style?: NumberStyle): number | undefined {
  const metres = numberOf(value, style);
  return metres !== undefined && metres > 0 && Number.isFinite(metres) ? metres : undefined;
}

export function speedOf(value: unknown, style?: NumberStyle): number | undefined {
  const speed = numberOf(value, style);
  return speed !== undefined && speed >= 0 && Number.isFinite(speed) ? speed : undefined;
}
