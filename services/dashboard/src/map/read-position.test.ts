import { expect, test } from 'vitest';
import { readPosition } from './read-position.ts';

const near = (lat, lon) => ({ lat: expect.closeTo(lat, 6), lon: expect.closeTo(lon, 6) });

test.each([
  '-33.5, 151.25',
  ' -33.5\t151.25\n',
  '(−33.5,151.25)',
  '-33,5; 151,25',
  '-33,5 151,25',
  '-33,5, 151,25',
  '33.5° S, 151.25° E',
  '151.25E 33.5S',
  `33°30'00.0"S 151°15'00.0"E`,
  '33° 30′ 0″ S, 151° 15′ 0″ E',
  `-33°30' 151°15'`,
  'S 33° 30.000 E 151° 15.000',
  'lng: 151.25, lat: -33.5',
  'Latitude: 33.5 S Longitude: 151.25 E',
  '{"latitude": -33.5, "longitude": 151.25}',
  'POINT(151.25 -33.5)',
  'geo:-33.5,151.25;u=30',
  'https://www.google.com/maps/@-33.5,151.25,17z',
  'google.com/maps?q=-33.5,151.25',
  'https://www.google.com/maps/search/?api=1&query=-33.5%2C151.25',
  'https://www.google.com/maps/search/-33.5,+151.25?entry=tts',
  'Meet here: https://maps.apple.com/?ll=-33.5,151.25',
  'https://www.openstreetmap.org/#map=17/-33.5/151.25',
  'https://www.openstreetmap.org/?mlat=-33.5&mlon=151.25#map=12/-33.4/151.1',
  'https://www.bing.com/maps?cp=-33.5%7E151.25&lvl=16',
  'https://yandex.com/maps/?ll=151.25%2C-33.5&z=16',
])('reads %j', (text) => expect(readPosition(text)).toEqual(near(-33.5, 151.25)));

test.each([
  'https://www.google.com/maps/place/Harbour+Caf%C3%A9/@48.4,9.1,15z/data=!3m1!4b1!8m2!3d48.5!4d9.25',
  'https://maps.apple.com/?q=Harbour%20Caf%C3%A9&ll=48.5,9.25',
  'geo:0,0?q=48.5,9.25(Harbour+Café)',
])('takes the pin, not the view, and the name from %s', (link) => {
  expect(readPosition(link)).toEqual({ ...near(48.5, 9.25), name: 'Harbour Café' });
});

test.each(['Town Library', '10 Mill Lane, Exampleton', '114 55', 'N1 9GU', 'St. Anne', '48.5'])(
  '%s is a name to search for',
  (text) => expect(readPosition(text)).toBeUndefined(),
);

test.each([
  ['151.25, -33.5', 'latitude first'],
  ['https://maps.app.goo.gl/abc123', 'no coordinates'],
  ['geo:0,0?q=library', 'no coordinates'],
])('says what is wrong with %s', (text, words) => expect(readPosition(text).problem).toContain(words));
