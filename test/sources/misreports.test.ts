import { expect, it } from 'vitest';
import { useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';

const MINUTE = 60_000;
const shared = useSojourn();
const passingCafe = (endAt) => outing([[4, -2700, 15]], endAt);
const checkedIn = async (user) => (await user.awaitList('checkins', 1)).map(({ place }) => place.name);

it('checks in where the phone is, when a region event carries its previous position', async () => {
  const user = await shared.person({}, { name: 'Work', ...east(2500) });
  const drive = passingCafe(Date.now() - 20 * MINUTE);
  const time = drive.at(-1).time + 7 * MINUTE;
  const event = { ...drive.at(-1), time, message: { _type: 'transition', event: 'enter', vel: undefined } };
  await user.walk([...drive, event, { ...east(2480), time }, { ...east(2750), time: time + 10 * MINUTE }]);
  expect(await checkedIn(user)).toEqual(['Work']);
});

it('does not check in a car that sends metres a second for kilometres an hour', async () => {
  const user = await shared.person({}, { name: 'Work', ...east(14_000) });
  const drive = passingCafe(Date.now() - 25 * MINUTE).map((fix) => ({ ...fix, speed: fix.speed / 3.6 }));
  await user.walk([...drive, ...outing([[8, 14_000]])]);
  expect(await checkedIn(user)).toEqual(['Work']);
});
