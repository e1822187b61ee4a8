import { type ListedVenue, nameOf } from '@sojourn/sources/venues/read';
import type { Tags } from './elements.ts';

export const OSM_CREDIT = '© OpenStreetMap contributors';

export type Description = Omit<ListedVenue, 'shapes' | 'id'>;

const only = (values: string) => (value: string) => values.split(' ').includes(value);
const allBut = (values: string) => (value: string) => !`no ${values}`.split(' ').includes(value);

/** The tags of what one can visit. Where an element has several, the first gives its category. */
const VISITABLE: [key: string, accepts: (value: string) => boolean, noun?: string][] = [
  [
    'amenity',
    allBut(
      'atm bench bicycle_parking bicycle_rental bicycle_repair_station car_sharing clock compressed_air drinking_water ' +
        'fountain grit_bin hunting_stand letter_box loading_dock motorcycle_parking parcel_locker parking_entrance ' +
        'parking_space post_box public_bookcase recycling shelter taxi telephone ticket_validator toilets ' +
        'vending_machine waste_basket waste_disposal water_point yes',
    ),
  ],
  ['shop', allBut('vacant'), 'shop'],
  ['tourism', allBut('artwork information yes')],
  ['leisure', allBut('outdoor_seating picnic_table firepit bleachers yes')],
  ['healthcare', allBut('')],
  ['office', allBut('vacant'), 'office'],
  ['craft', allBut('')],
  ['club', allBut(''), 'club'],
  ['railway', only('station halt')],
  ['aeroway', only('aerodrome terminal')],
  ['historic', only('archaeological_site castle church city_gate fort manor monastery monument palace ruins ship')],
  ['natural', only('beach cave_entrance hot_spring peak volcano')],
  ['boundary', only('national_park')],
  ['landuse', only('allotments cemetery recreation_ground winter_sports')],
  ['highway', only('rest_area services')],
  ['man_made', only('lighthouse observatory pier')],
  ['place', only('square')],
  ['building', only('cathedral church hospital hotel mosque school stadium synagogue temple train_station university')],
];

/** Where a tag's value, with its noun, is not what people say. */
const WORDS = new Map(
  Object.entries({
    'amenity=cafe': 'Café',
    'amenity=doctors': 'Doctor',
    'amenity=fuel': 'Fuel station',
    'amenity=grave_yard': 'Cemetery',
    'amenity=ice_cream': 'Ice cream shop',
    'amenity=townhall': 'Town hall',
    'amenity=veterinary': 'Vet',
    'shop=alcohol': 'Liquor store',
    'shop=beauty': 'Beauty salon',
    'shop=books': 'Bookshop',
    'shop=car': 'Car dealer',
    'shop=convenience': 'Convenience store',
    'shop=doityourself': 'DIY store',
    'shop=mall': 'Shopping centre',
    'shop=shoes': 'Shoe shop',
    'shop=toys': 'Toy shop',
    'leisure=fitness_centre': 'Gym',
    'leisure=pitch': 'Sports pitch',
    'leisure=track': 'Sports track',
    'office=company': 'Office',
    'office=diplomatic': 'Embassy',
    'office=it': 'IT office',
    'office=ngo': 'NGO office',
    'railway=halt': 'Railway station',
    'railway=station': 'Railway station',
    'aeroway=aerodrome': 'Airport',
    'aeroway=terminal': 'Airport terminal',
    'highway=services': 'Motorway services',
    'natural=cave_entrance': 'Cave',
  }),
);
const needsNoNoun = only(
  'bakery butcher chemist deli department_store florist garden_centre greengrocer hairdresser kiosk laundry ' +
    'newsagent optician pawnbroker supermarket tailor travel_agency',
);

function plainWords(key: string, value: string, noun = ''): string {
  const plain =
    value === 'yes'
      ? key
      : `${value.replaceAll('_', ' ')} ${needsNoNoun(value) || /(shop|store|salon|office|club)$/.test(value) ? '' : noun}`.trim();
  return WORDS.get(`${key}=${value}`) ?? plain.charAt(0).toUpperCase() + plain.slice(1);
}

/** Undefined for what one cannot visit, such as a street, a bench or a shop that has closed. */
export function describe(tags: Tags | undefined): Description | undefined {
  if (!tags || tags.get('disused') === 'yes' || tags.get('abandoned') === 'yes') return undefined;
  for (const [key, accepts, noun] of VISITABLE) {
    const value = nameOf(tags.get(key)?.split(';')[0]);
    if (!value || !accepts(value)) continue;
    const name = nameOf(tags.get('name'));
    const category =
      key === 'railway' && tags.get('station') === 'subway' ? 'Metro station' : plainWords(key, value, noun);
    return name ? { name, category, openingHours: tags.get('opening_hours') } : undefined;
  }
  return undefined;
}
