import { expect, it } from 'vitest';
import { entryTitle } from './calendar.ts';
import { newsText } from './news.ts';

const at = (time) => Date.parse(`2026-03-${time}:00+09:00`);
const place = { id: 'p', name: 'School', lat: 35.1, lon: 139.2, timeZone: 'Asia/Tokyo' };
const news = { group: { id: 'g', name: 'Family' }, person: { id: 'u', name: 'Child' } };
const checkIn = { place, arrivedAt: at('04T08:12'), leftAt: at('04T15:10') };
const say = (event, more, about, now = at('04T15:20')) =>
  newsText({ event, checkIn: { ...checkIn, ...more }, news: { ...news, ...about } }, now);

it.each([
  ['arrival', {}, 'Child reached School at 08:12'],
  ['arrival', { weak: true }, 'Child probably reached School at 08:12'],
  ['arrival', { late: true, arrivedAt: at('03T23:50') }, 'Child reached School at 23:50 on Tuesday 3 March'],
  ['departure', {}, 'Child left School at 15:10, after 7 h'],
  ['departure', { weak: true }, 'Child left School at 15:10, probably after 7 h'],
  ['departure', { leftUncertain: true }, 'Child has left School, perhaps at about 15:10'],
])("words an %s with %j in the place's zone", (event, more, text) => {
  expect(say(event, more)).toBe(text);
});

it.each([
  [0.2, 'under a minute'],
  [59.4, '59 min'],
  [59.6, '1 h'],
  [95, '1 h 35 min'],
  [179.7, '3 h'],
  [47 * 60, '47 h'],
  [70 * 60, '3 days'],
])('tells a visit of %d minutes as %s', (minutes, length) => {
  const text = say('departure', { arrivedAt: checkIn.leftAt - minutes * 60_000 });
  expect(text).toBe(`Child left School at 15:10, after ${length}`);
});

it("tells of a phone's silence only where the event does", () => {
  const missed = (isPhoneSilent) => say('missed', {}, { missed: { place, by: at('04T09:00'), isPhoneSilent } });
  expect(missed(false)).toBe('Child was expected at School by 09:00, and no arrival has been reported');
  expect(missed(true)).toBe(`${missed(false)}. Their phone has been silent`);
});

it('keeps names on one line, and leaves room for the rest', () => {
  const person = { id: 'u', name: `A\r\nBcc: b\u202e${'x'.repeat(200)}` };
  expect(say('arrival', {}, { person })).toMatch(/^A Bcc: b x{70}… reached School at 08:12$/);
  expect(entryTitle({ place, person: 'A\nB', weak: true })).toBe('A B probably at School');
});
