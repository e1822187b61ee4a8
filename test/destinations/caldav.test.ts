import { HOUR, MINUTE } from '@sojourn/core/time';
import ICAL from 'ical.js';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startRadicale } from '../../infra/test-servers/radicale.ts';
import { describeWith } from '../support/programs.ts';
import { useWorld } from './world.ts';

const AWKWARD = `Fish, chips; \\new "peas": ${'é😀'.repeat(20)}`;
const NOON = Date.UTC(2026, 2, 4, 12);

const iso = (time) => new Date(time).toISOString();
const stamp = (time) => iso(time).replace(/[-:]|\.\d+/g, '');

// Sojourn speaks no CalDAV. These tests upload its feed, as a program that copies a feed to a calendar would.
describeWith(['radicale'], 'the iCalendar feed, read by Radicale', () => {
  const world = useWorld({ kinds: [], people: 2, injectors: 1 });
  let radicale;
  beforeAll(async () => {
    radicale = await startRadicale();
  });
  afterAll(() => radicale?.dispose());

  async function ask({ destinationId }, method, body) {
    const headers = { authorization: `Basic ${btoa('user:any')}`, 'content-type': 'text/plain; charset=utf-8' };
    const reply = await fetch(`${radicale.url}/user/${destinationId}/`, { method, headers, body });
    expect(reply.status).toBeLessThan(300);
    return reply.text();
  }

  /** Replaces the calendar with the feed, and gives the events that Radicale then serves. */
  async function copied(feed) {
    await ask(feed, 'PUT', await (await fetch(feed.feedUrl)).text());
    const calendar = new ICAL.Component(ICAL.parse(await ask(feed, 'GET')));
    return calendar.getAllSubcomponents('vevent').map((event) => new ICAL.Event(event));
  }

  async function countAt(feed, time) {
    const range = `<time-range start="${stamp(time)}" end="${stamp(time + MINUTE)}"/>`;
    const filter = `<comp-filter name="VCALENDAR"><comp-filter name="VEVENT">${range}</comp-filter></comp-filter>`;
    const query = `<calendar-query xmlns="urn:ietf:params:xml:ns:caldav"><filter>${filter}</filter></calendar-query>`;
    return (await ask(feed, 'REPORT', query)).split('.ics<').length - 1;
  }

  it('keeps one event for a visit through its arrival, departure, correction and deletion', async () => {
    const person = await world.person();
    const feed = await person.connect('icalendar');
    const visit = await person.arrive({ arrivedAt: NOON });
    await person.settled(visit, feed);
    const [open] = await copied(feed);
    expect([open.summary, await countAt(feed, NOON), await countAt(feed, NOON + HOUR)]).toEqual(['Corner Cafe', 1, 0]);

    await person.record({ ...visit, leftAt: NOON + 2 * HOUR }, 'departure');
    expect(await copied(feed)).toMatchObject([{ uid: open.uid, sequence: 1 }]);
    expect(await countAt(feed, NOON + HOUR)).toBe(1);

    const library = await person.addPlace({ name: 'Library' });
    await person.patch(`checkins/${visit.id}`, { placeId: library.id, arrivedAt: iso(NOON + HOUR) });
    expect(await copied(feed)).toMatchObject([{ uid: open.uid, sequence: 2, summary: 'Library' }]);
    expect(await countAt(feed, NOON)).toBe(0);

    await person.delete(`checkins/${visit.id}`);
    expect([await copied(feed), await countAt(feed, NOON + HOUR)]).toEqual([[], 0]);
  });

  it("keeps the names of the place and the calendar, and a message's lines", async () => {
    const person = await world.person({ name: AWKWARD });
    const feed = await person.connect('icalendar', { name: AWKWARD, template: 'At\n{{ place }}' });
    await person.settled(await person.arrive(), feed);
    expect(await copied(feed)).toMatchObject([{ summary: AWKWARD, location: AWKWARD, description: `At\n${AWKWARD}` }]);
    const properties = await ask(feed, 'PROPFIND', '<propfind xmlns="DAV:"><prop><displayname/></prop></propfind>');
    expect(/<displayname>(.*?)</.exec(properties)[1]).toBe(AWKWARD);
  });
});
