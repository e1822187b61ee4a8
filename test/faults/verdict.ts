import { keptFixes } from '../support/phone.ts';
import { householdFaults } from './household.ts';
import { Wanderer } from './people.ts';

async function everyPage(user, path) {
  const items = [];
  for (let next = ''; next !== null; ) {
    const page = await user.get(`${path}?limit=500${next && `&cursor=${next}`}`);
    items.push(...page.items);
    next = page.next;
  }
  return items;
}

function compare(what, found, owed) {
  const at = Array.from({ length: Math.max(found.length, owed.length) }, (_, i) => i).find((i) => found[i] !== owed[i]);
  if (at === undefined) return [];
  return [`${what}: ${found.length} for ${owed.length} owed, with "${found[at]}" in place of "${owed[at]}"`];
}

async function fixFaults({ user, acknowledged }) {
  const kept = (await keptFixes(user)).map(({ time }) => time);
  return compare(
    'fixes kept',
    kept,
    acknowledged.map((time) => new Date(time).toISOString()),
  );
}

/** After a kill in mid-mail, Sojourn cannot know the outcome. It must then say so, and never send again. */
async function mailFaults(walker, checkins, mails, figures) {
  const faults = [];
  for (const { id, place } of checkins) {
    const count = mails.filter(
      ({ to, subject }) => to === walker.user.email && subject === `Arrived at ${place.name}`,
    ).length;
    const state = (await walker.mailFor(id))?.state;
    if (count > 1) faults.push(`DOUBLED: the mail for ${place.name} came ${count} times`);
    else if (state === 'unknown') figures[count ? 'unknownButArrived' : 'unknownAndAbsent']++;
    else if (state !== 'sent' || count === 0)
      faults.push(`the mail for ${place.name} is ${state}, and came ${count} times`);
    figures.mails += count;
  }
  return faults;
}

/** Each stay was confirmed, so none may be left, and only the last visit may still be open. */
async function stayFaults({ user }, checkins) {
  const open = checkins.filter(({ leftAt, number }) => leftAt === null && number < checkins.length);
  return [
    ...open.map(({ place }) => `the visit to ${place.name} never ended`),
    ...(await everyPage(user, 'stays')).map(({ arrivedAt }) => `the stay of ${arrivedAt} is left beside its check-in`),
  ];
}

async function personFaults(person, { receiver, mailbox }, figures) {
  const { user, stops } = person;
  const numbered = (list) => list.toSorted((a, b) => a.number - b.number).map((at) => `${at.number} ${at.place.name}`);
  const owed = stops.map((name, i) => `${i + 1} ${name}`);
  const checkins = await everyPage(user, 'checkins');
  const posted = receiver.accepted().filter(({ userId }) => userId === user.id);
  figures.fixes += person.acknowledged.length;
  figures.checkins += checkins.length;
  return [
    ...(await fixFaults(person)),
    ...compare('check-ins stored', numbered(checkins), owed),
    ...compare('check-ins at the webhook', numbered(posted), owed),
    ...(person instanceof Wanderer ? await stayFaults(person, checkins) : []),
    ...(person.mail ? await mailFaults(person, checkins, mailbox.mails, figures) : []),
  ].map((fault) => `user ${user.id}: ${fault}`);
}

/** Compares what Sojourn has stored, and what the destinations got, with what the phones did. */
export async function judge(world) {
  const { people, fleet, admin } = world;
  const figures = { kills: fleet.kills, fixes: 0, checkins: 0, mails: 0, unknownButArrived: 0, unknownAndAbsent: 0 };
  const faults = (await Promise.all(people.map((person) => personFaults(person, world, figures)))).flat();
  const account = await world.household.account();
  faults.push(...householdFaults(account));
  const { arrivals, alarms } = account.group;
  Object.assign(figures, { shared: arrivals.length, alarms: alarms.length, punctual: world.household.punctual.length });
  for (const { error } of (await admin.get('admin/dead-letters')).items) faults.push(`a dead letter: ${error}`);
  for (const { services, crashes } of fleet.members) {
    faults.push(...crashes.map((output) => `${services} ended by itself:\n${output}`));
  }
  for (const { name, messages, oldestSeconds } of (await admin.get('admin/status')).queues) {
    if (oldestSeconds > 10) faults.push(`the ${name} queue is stuck with ${messages} messages`);
  }
  return { faults, figures };
}
