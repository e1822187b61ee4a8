import { METRES, METRES_A_SECOND, NO_UNITS, SECONDS, type Units } from './values/numbers.ts';

/** What CSV headers and GeoJSON properties call each field, best first, without case, spaces or punctuation. */
const NAMES = {
  lat: 'lat latitude latitudens gpslatitude locationlatitude positionlat breitengrad breite latitud latitudine y',
  lon: 'lon lng long longitude longitudeew gpslongitude locationlongitude positionlong langengrad lange longitud longitudine x',
  latE7: 'latitudee7 late7',
  lonE7: 'longitudee7 lnge7 lone7',
  position: 'coordinates coords latlng latlon latlong latitudelongitude wkt geometry position location',
  lonLat: 'lonlat lnglat longlat longitudelatitude',
  link: 'googlemapsurl url link',
  time: 'time timestamp datetime fixtime tst timestampms recordedat when isotime isotst locationtimestamp gpstime devicetime localtime utc epoch unixtime unixtimestamp ts zeit uhrzeit zeitstempel heure hora',
  date: 'date datum fecha day',
  /** A timestamp that was recognised by its content, under an unknown name. */
  moment: '',
  created: 'createdat',
  start:
    'starttime start startedat startat starttimestamp startdatetime begin begintime from arrival arrivaltime arrivedat arrived enteredat entered entrytime fromtime timefrom checkin checkintime',
  startDate: 'startdate arrivaldate',
  end: 'endtime end endedat endat endtimestamp enddatetime until to departure departuretime departedat departed leftat left exitedat exited exittime totime timeto checkout checkouttime',
  endDate: 'enddate departuredate',
  kind: 'type kind recordtype segmenttype action',
  offset: 'utcoffset offset',
  received: 'received receivedat servertime',
  written: 'written',
  status: 'status',
  accuracy: 'accuracy acc horizontalaccuracy locationhorizontalaccuracy hacc gpsaccuracy genauigkeit precision',
  speed: 'speed velocity locationspeed geschwindigkeit vel',
  device: 'device deviceid devicename devicetag trackerid',
  hint: 'hint',
  name: 'name title placename place label venue titel titre titulo nom nombre nome naam desc description address',
  category: 'category',
  radius: 'radius rad',
  dwell: 'dwell dwelltime',
  cooldown: 'cooldown cooldowntime',
  mode: 'mode',
  timeZone: 'timezone tz',
  hours: 'hours',
  message: 'message',
  tags: 'tags tag',
};

export type Field = keyof typeof NAMES;

export interface Column {
  /** An index into a CSV row, or a property's name. */
  key: string | number;
  units: Units;
  scale: number;
  /** The header says that its times are UTC, as in "Time (UTC)". */
  isUtc: boolean;
  rank: number;
}

export type Columns = Partial<Record<Field, Column>>;

const DEGREES: Units = new Map(['deg', 'degrees', 'dd', 'decimal', 'wgs84'].map((name) => [name, 1]));
const TIME_SUFFIXES: Units = new Map(
  ['utc', 'gmt', 'z', 'local', 'iso', 'iso8601', 's', 'ms'].map((name) => [name, 1]),
);
const UNITS: Partial<Record<Field, Units>> = {
  lat: DEGREES,
  lon: DEGREES,
  time: TIME_SUFFIXES,
  date: TIME_SUFFIXES,
  start: TIME_SUFFIXES,
  end: TIME_SUFFIXES,
  received: TIME_SUFFIXES,
  accuracy: METRES,
  radius: METRES,
  speed: METRES_A_SECOND,
  dwell: SECONDS,
  cooldown: SECONDS,
};

const FIELD_BY_NAME = new Map<string, { field: Field } & Omit<Column, 'key'>>();
for (const [field, names] of Object.entries(NAMES) as [Field, string][]) {
  const units = UNITS[field] ?? NO_UNITS;
  for (const [rank, name] of names.split(' ').filter(Boolean).entries()) {
    const add = (spelling: string, scale: number): unknown =>
      FIELD_BY_NAME.has(spelling) ||
      FIELD_BY_NAME.set(spelling, { field, units, scale, rank, isUtc: /utc|gmt/.test(spelling) });
    add(name, 1);
    for (const [unit, scale] of units) for (const spelling of [name + unit, `${name}in${unit}`]) add(spelling, scale);
    if (units === TIME_SUFFIXES) add(`utc${name}`, 1);
  }
}

const FIRST_DESCRIPTION = NAMES.name.split(' ').indexOf('desc');

/** Whether the column that stands in for `name` holds a description or an address. */
export function isDescription({ rank }: Column): boolean {
  return rank >= FIRST_DESCRIPTION;
}

export function normaliseName(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^a-z\d]/g, '');
}

/** A column that was recognised by its content rather than its name. */
export function columnAt(key: string | number, name: string): Column {
  return { key, units: NO_UNITS, scale: 1, isUtc: /utc|gmt/i.test(name), rank: 0 };
}

/** Finds the fields among `names`. Each column's key is its name, or with `byIndex` its place in the list. */
export function columnsOf(names: string[], byIndex: boolean): Columns {
  const columns: Columns = {};
  for (const [index, name] of names.entries()) {
    const meaning = FIELD_BY_NAME.get(normaliseName(name));
    if (!meaning || meaning.rank >= (columns[meaning.field]?.rank ?? Number.POSITIVE_INFINITY)) continue;
    const { field, ...column } = meaning;
    columns[field] = { ...column, key: byIndex ? index : name };
  }
  // OwnTracks gives speeds in km/h, and Traccar in knots. Their names for the time column identify them.
  const { speed } = columns;
  if (speed && names.includes('tst') && names.includes('vel')) speed.scale = speed.units.get('kmh') ?? 1;
  if (speed && names.includes('fixTime') && names.includes('speed')) speed.scale = speed.units.get('knots') ?? 1;
  return columns;
}
