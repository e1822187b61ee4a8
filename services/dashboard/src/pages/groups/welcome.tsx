import { Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Page, useFreshPage } from '../../frame/page.tsx';
import { LinkButton } from '../../ui/link-button.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { devicesQuery, sourcesQuery } from '../devices/queries.ts';
import { phoneStep } from '../start/phone-step.tsx';
import { Onward, type StepPlan, Steps } from '../start/steps.tsx';
import { Promises } from './promises.tsx';
import type { Household } from './queries.ts';
import { PlacesToShare } from './sharing.tsx';

function sharingStep(household: Household, next: () => void): StepPlan {
  const made = household.places.filter(({ id }) => household.sharing.places.includes(id));
  return {
    title: 'Choose what to share',
    purpose: 'Look at each place on the map, and agree to it or not.',
    made,
    content: (
      <>
        <PlacesToShare {...household} />
        <Group>
          <Onward isDone={made.length > 0} next={next} />
        </Group>
      </>
    ),
  };
}

/** Where a new member lands. */
export function Welcome(household: Household): ReactNode {
  const { id, name } = household.group;
  useFreshPage();
  const [devices, sources] = [useQuery(devicesQuery), useQuery(sourcesQuery)];
  return (
    <Page title={`Welcome to ${name}`} description="You have joined. What the group learns is up to you.">
      <Loaded query={devices}>
        {(phones) => (
          <Loaded query={sources}>
            {({ items }) => (
              <Steps plan={(next) => [sharingStep(household, next), phoneStep(phones.items, items, next)]} />
            )}
          </Loaded>
        )}
      </Loaded>
      <Group gap="xs">
        <LinkButton href={`/groups/${id}`}>Go to the group</LinkButton>
        <LinkButton href={`/groups/${id}/following`}>Hear of others</LinkButton>
      </Group>
      <Panel title="What the group learns">
        <Promises />
      </Panel>
    </Page>
  );
}
