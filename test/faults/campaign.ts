import { randomInt } from 'node:crypto';
import { Command, Option } from 'commander';
import { NATS_PROGRAMS } from '../../infra/test-servers/programs.ts';
import { killInMidMail } from './faults.ts';
import { FULL } from './plans.ts';
import { runCampaign } from './run.ts';
import { sabotagedCommand } from './sabotage.ts';

const { seed, rigs, nats, sabotaged } = new Command('npm run faults --')
  .option('--seed <seed>', 'repeat the choices of an earlier run', `${randomInt(1e9)}`)
  .addOption(new Option('--rigs <names...>', 'run only these').choices(Object.keys(FULL)).default(Object.keys(FULL)))
  .addOption(new Option('--nats <program>', 'the version of NATS').choices(NATS_PROGRAMS).default(NATS_PROGRAMS[0]))
  .option('--sabotaged', 'run on a copy of the build that doubles mail and raises false alarms, which must fail')
  .parse()
  .opts();

// Exiting runs the hooks that end the servers and unmount the disks.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const startedAt = Date.now();
const reporter = (name) => (text) => {
  console.log(`${`${Math.round((Date.now() - startedAt) / 1000)} s`.padStart(7)}  ${name}: ${text}`);
};

async function run(name, options) {
  const say = reporter(name);
  const { faults, figures } = await runCampaign({ seed: `${seed} ${name}`, say, ...options });
  const { kills, fixes, checkins, mails, unknownButArrived, unknownAndAbsent } = figures;
  for (const fault of faults) say(`FAULT ${fault}`);
  say(`${kills} SIGKILLs, ${fixes} acknowledged fixes, ${checkins} check-ins, ${mails} mails, ${faults.length} faults`);
  say(`${figures.shared} shared arrivals, ${figures.alarms} alarms, ${figures.punctual} deadlines met`);
  say(`of the mails shown as unknown, ${unknownButArrived} had arrived and ${unknownAndAbsent} had not`);
  return { faults, kills };
}

console.log(`Seed ${seed}`);
const command = sabotaged ? sabotagedCommand() : undefined;
const results = [];
for (const rigName of rigs) results.push(await run(rigName, { rigName, plan: { ...FULL[rigName], nats }, command }));
const faults = results.flatMap((result) => result.faults);

if (!sabotaged && rigs.includes('embedded')) {
  const plan = { ...FULL.embedded, faults: [killInMidMail, killInMidMail] };
  const control = await run('control', { rigName: 'embedded', plan, command: sabotagedCommand() });
  const isCaught = ['DOUBLED', 'FALSE'].every((word) => control.faults.some((fault) => fault.includes(word)));
  console.log(
    isCaught
      ? 'The control failed, as it must.'
      : 'FAULT The control lacks a double or a false alarm, so a pass proves little.',
  );
  if (!isCaught) faults.push('control');
}

const kills = results.reduce((sum, result) => sum + result.kills, 0);
console.log(`${faults.length === 0 ? 'PASSED' : 'FAILED'}: ${kills} SIGKILLs, ${faults.length} faults, seed ${seed}`);
process.exit(faults.length === 0 ? 0 : 1);
