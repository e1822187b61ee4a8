import type { Position } from '@sojourn/core/geo';

export interface Found extends Position {
  name?: string;
}

/** A position, or why the text gives none though it was meant to. Undefined for text that is a name to search for. */
export type Reading = Found | { problem: string } | undefined;

const NUMBER = String.raw`\d+(?:\.\d+)?`;
const PIN_PARAMETERS = ['coordinate', 'q', 'query', 'destination', 'daddr', 'to', 'll', 'sll', 'center', 'cp'];
const MAX_TEXT_CHARACTERS = 4000;

function degreesOf(text: string): number {
  const match = /^([+-]?)([\d.]+)(?:[°:\s]+([\d.]+)(?:[':\s]+([\d.]+))?)?[°'"\s]*$/.exec(text.trim());
  if (!match) return Number.NaN;
  const [degrees = 0, minutes = 0, seconds = 0] = match.slice(2).map((part) => Number(part ?? 0));
  if (minutes >= 60 || seconds >= 60 || (match[3] && !Number.isInteger(degrees))) return Number.NaN;
  return (match[1] === '-' ? -1 : 1) * (degrees + minutes / 60 + seconds / 3600);
}

function checked(lat: number, lon: number): Reading {
  if (Number.isNaN(lat) || Number.isNaN(lon)) return undefined;
  if (Math.abs(lat) <= 90 && Math.abs(lon) <= 180) return { lat, lon };
  return { problem: 'Give the latitude first (up to 90), then the longitude (up to 180).' };
}

function normalised(text: string): string {
  const plain = text
    .toUpperCase()
    .replace(/[−–]/g, '-')
    .replace(/[º˚]|DEG/g, '°')
    .replace(/[′’‘´]/g, "'")
    .replace(/[″”“]|''/g, '"')
    .replace(/^[\s([{]+|[\s)\]}.]+$/g, '');
  // Commas are decimal marks if the text has no points, and has more than one comma between digits.
  const hasDecimalCommas = !plain.includes('.') && (plain.match(/\d,\d/g) ?? []).length > 1;
  return hasDecimalCommas ? plain.replace(/(\d+),(\d+)/g, '$1.$2') : plain;
}

function readLabelled(text: string): Reading {
  const value = (label: string): number =>
    Number(
      new RegExp(String.raw`\b(?:${label})["']?\s*[:=]?\s*["']?([+-]?${NUMBER})(?![\d.°]|\s*[NSEW]\b)`).exec(text)?.[1],
    );
  return checked(value('LAT|LATITUDE'), value('LON|LNG|LONG|LONGITUDE'));
}

function readCompass(text: string): Reading {
  const [, ...before] = /^([NSEW])([^A-Z]+?)[,;/\s]*([NSEW])([^A-Z]+)$/.exec(text) ?? [];
  const [, one, oneSide, other, otherSide] = /^([^A-Z]+)([NSEW])[,;/\s]*([^A-Z]+)([NSEW])$/.exec(text) ?? [];
  const [sideA = '', a = '', sideB = '', b = ''] = before.length > 0 ? before : [oneSide, one, otherSide, other];
  const signed = (side: string, angle: string): number => Math.abs(degreesOf(angle)) * ('SW'.includes(side) ? -1 : 1);
  if (/^[NS][EW]$/.test(sideA + sideB)) return checked(signed(sideA, a), signed(sideB, b));
  return /^[EW][NS]$/.test(sideA + sideB) ? checked(signed(sideB, b), signed(sideA, a)) : undefined;
}

function readCoordinates(given: string): Reading {
  const text = normalised(given);
  const point = /^POINT\s*\(\s*(\S+)\s+(\S+)$/.exec(text);
  if (point) return checked(Number(point[2]), Number(point[1]));
  const bare = text.replace(/\b(LAT(ITUDE)?|LO?NG?|LONGITUDE)\b\s*[:=]?\s*/g, '');
  const named = readLabelled(text) ?? readCompass(bare);
  // Two whole numbers are more likely a postcode.
  if (named || !/[.°]|,/.test(text)) return named;
  const parts = text.split(/[,;~/]/.test(text) ? /[,;~/]/ : /\s+(?=[+-]?\d+(?:\.\d+)?(?:°|$))/);
  const [lat = '', lon = ''] = parts;
  return parts.length === 2 ? checked(degreesOf(lat), degreesOf(lon)) : undefined;
}

function decoded(text: string): string {
  return new URLSearchParams(`text=${text.replaceAll('&', '%26')}`).get('text') ?? '';
}

/** The pin where a link has one, and otherwise the middle of its view. */
function positionsIn({ pathname, searchParams, hash, hostname, protocol }: URL): (string | null | undefined)[] {
  const pair = (pattern: RegExp, text: string): string | undefined =>
    [...text.matchAll(pattern)].at(-1)?.slice(1).join(',');
  const parameters = (lat: string, lon: string): string => `${searchParams.get(lat)},${searchParams.get(lon)}`;
  if (hostname.includes('yandex.'))
    return ['pt', 'll'].map((name) => searchParams.get(name)?.split(',').slice(0, 2).reverse().join(','));
  return [
    pair(/!3d(-?[\d.]+)!4d(-?[\d.]+)/g, pathname + searchParams.get('data')),
    parameters('mlat', 'mlon'),
    parameters('lat', 'lon'),
    parameters('lat', 'lng'),
    ...PIN_PARAMETERS.map((name) => searchParams.get(name)?.replace(/^(loc:|ll\.)|\(.*\)$/g, '')),
    protocol === 'geo:' ? pair(/^(-?[\d.]+),(-?[\d.]+)/g, pathname) : undefined,
    decoded(/\/(?:place|search)\/([^/]+)/.exec(pathname)?.[1] ?? ''),
    pair(/@(-?[\d.]+),(-?[\d.]+)/g, decoded(pathname)),
    pair(/^#(?:map=)?[\d.]+\/(-?[\d.]+)\/(-?[\d.]+)/g, hash),
  ];
}

function nameIn({ pathname, searchParams }: URL): string | undefined {
  const query = searchParams.get('q');
  const inPath = /\/place\/([^/@]+)/.exec(pathname)?.[1];
  const name = searchParams.get('name') ?? /\((.+)\)$/.exec(query ?? '')?.[1] ?? (inPath ? decoded(inPath) : query);
  return name && !readCoordinates(name) ? name : undefined;
}

function readLink(link: string): Reading {
  const address = /^(https?|geo):/i.test(link) ? link : `https://${link}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  for (const text of url ? positionsIn(url) : []) {
    const found = text && readCoordinates(text);
    // Android writes geo:0,0 before a search.
    if (url && found && 'lat' in found && (found.lat || found.lon)) return { ...found, name: nameIn(url) };
  }
  return { problem: 'That link holds no coordinates. Open it, then copy the long address or the coordinates.' };
}

/** Reads coordinates as people paste them, or a link from a map site or app. Nothing is fetched. */
export function readPosition(pasted: string): Reading {
  const text = pasted.slice(0, MAX_TEXT_CHARACTERS).replace(/\s+/g, ' ').trim();
  const link = /(?:https?:\/\/|\bgeo:)\S+|^(?:[\w-]+\.)+[a-z]{2,}\/\S+/i.exec(text);
  return link ? readLink(link[0]) : readCoordinates(text);
}
