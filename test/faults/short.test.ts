import { expect, onTestFinished, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { SHORT } from './plans.ts';
import { runCampaign } from './run.ts';
import { sabotagedCommand } from './sabotage.ts';

describeBackends('the fault campaign, in short', ({ kind }) => {
  test('loses, doubles and misnumbers nothing', { timeout: 480_000 }, async () => {
    const story = [];
    const say = (line) => story.push(line);
    const { faults, figures } = await runCampaign({ rigName: kind, plan: SHORT[kind], seed: 'short', say });
    expect(faults, story.join('\n')).toEqual([]);
    for (const figure of ['kills', 'fixes', 'checkins', 'mails', 'shared', 'alarms', 'punctual'])
      expect(figures[figure], figure).toBeGreaterThan(0);
  });
});

test('the full campaign can still find the code that its control removes', () => {
  expect(() => sabotagedCommand(onTestFinished)).not.toThrow();
});
