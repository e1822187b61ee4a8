import { HOUR, localDate, MINUTE } from '@sojourn/core/time';
import type { CheckIn, MissedArrival, Post } from './port.ts';
import { oneLine, shortened } from './template.ts';

/** Two names of this length leave room for the rest in a notification. */
const NAME_CHARACTERS = 80;

function nameText(name: string): string {
  return shortened(oneLine(name), NAME_CHARACTERS);
}

/** "08:12", or "08:12 on Tuesday 3 March" where that is not today in the zone. */
function timeText(time: number, timeZone: string, now: number): string {
  const date = new Date(time);
  const clock = date.toLocaleTimeString('en-GB', { timeZone, timeStyle: 'short' });
  if (localDate(time, timeZone) === localDate(now, timeZone)) return clock;
  const weekday = date.toLocaleDateString('en-GB', { timeZone, weekday: 'long' });
  return `${clock} on ${weekday} ${date.toLocaleDateString('en-GB', { timeZone, day: 'numeric', month: 'long' })}`;
}

/** The longer a visit, the less exactly it is told. */
function lengthText(ms: number): string {
  const minutes = Math.round(ms / MINUTE);
  if (minutes < 60) return minutes < 1 ? 'under a minute' : `${minutes} min`;
  if (minutes < 180 && minutes % 60 > 0) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  const hours = Math.round(ms / HOUR);
  return hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`;
}

function arrivalText(name: string, { place, arrivedAt, weak }: CheckIn, now: number, expectedBy?: number): string {
  const at = (time: number): string => timeText(time, place.timeZone, now);
  const reached = `${nameText(name)} ${weak ? 'probably ' : ''}reached ${nameText(place.name)} at ${at(arrivedAt)}`;
  return expectedBy === undefined ? reached : `${reached} (expected by ${at(expectedBy)})`;
}

/** An uncertain departure gives no reason, since a phone's silence is its owner's to share. */
export function departureText(name: string, checkIn: CheckIn, now: number): string {
  const { place, arrivedAt, leftAt, leftUncertain, weak } = checkIn;
  const [who, where] = [nameText(name), nameText(place.name)];
  if (leftAt === null) return `${who} has left ${where}`;
  const time = timeText(leftAt, place.timeZone, now);
  if (leftUncertain) return `${who} has left ${where}, perhaps at about ${time}`;
  return `${who} left ${where} at ${time}, ${weak ? 'probably ' : ''}after ${lengthText(leftAt - arrivedAt)}`;
}

/** It does not say that they are absent: a pause or a private place looks the same. */
function missedText(name: string, { place, by, isPhoneSilent }: MissedArrival, now: number): string {
  const expected = `${nameText(name)} was expected at ${nameText(place.name)} by ${timeText(by, place.timeZone, now)}`;
  return `${expected}, and no arrival has been reported${isPhoneSilent ? '. Their phone has been silent' : ''}`;
}

/** The words for a post about a member of a group, as read at `now`. Empty for any other post. */
export function newsText({ event, checkIn, news }: Pick<Post, 'event' | 'checkIn' | 'news'>, now: number): string {
  if (news?.missed) return missedText(news.person.name, news.missed, now);
  if (!news || !checkIn || news.person.externalId !== undefined) return '';
  if (event === 'departure') return departureText(news.person.name, checkIn, now);
  return arrivalText(news.person.name, checkIn, now, news.expectedBy);
}
