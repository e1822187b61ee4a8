export interface Unit {
  one: string;
  many: string;
  /** In the value's own unit, as a minute is 60 for a value in seconds. */
  size: number;
}

/** In the value's own unit. */
export interface Limits {
  least: number;
  most: number;
  /** How many a value keeps. None by default. */
  decimals?: number;
}

type Reading = { value: number; problem?: undefined } | { value?: undefined; problem: string };

const NUMBER = /^-?(\d+[.,]?\d*|[.,]\d+)$/;
/** 1,500 and 1.500 are each a thousand and a half in some countries, and one and a half in others. */
const MAYBE_THOUSANDS = /^[1-9]\d{0,2}([.,]\d{3})+([.,]\d*)?$/;
const SPACED_THOUSANDS = /(?<=\d) (?=\d{3}(\D|$))/g;

function inUnit(value: number, { one, many, size }: Unit): string {
  return `${value / size} ${value === size ? one : many}`;
}

/** What was typed or pasted, with a decimal point or comma and perhaps its unit; or else what to do about it. */
export function readNumber(typed: string, unit: Unit, { least, most, decimals = 0 }: Limits): Reading {
  const text = typed.normalize('NFKC').trim().toLowerCase();
  const word = [unit.many, unit.one].find((each) => text.endsWith(each)) ?? '';
  const digits = text
    .slice(0, text.length - word.length)
    .trim()
    .replace(SPACED_THOUSANDS, '');
  if (MAYBE_THOUSANDS.test(digits)) return { problem: 'Leave out thousands separators, and use at most two decimals.' };
  if (!NUMBER.test(digits)) return { problem: `Type a number in ${unit.many}, such as 5 or 1.5.` };
  const value = Number(digits.replace(',', '.')) * unit.size;
  if (value < least) return { problem: `Use at least ${inUnit(least, unit)}.` };
  if (value > most) return { problem: `Use at most ${inUnit(most, unit)}.` };
  return { value: Number(value.toFixed(decimals)) };
}
