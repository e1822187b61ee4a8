import { Badge } from '@mantine/core';
import { IconMapPin } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { GROUPS_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { formatDate } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Panel, Row, Rows } from '../../ui/panel.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Empty } from '../../ui/states.tsx';
import { ReviewButton } from './agreement.tsx';
import { SearchablePlaces } from './place-search.tsx';
import { changeSharing, type Household } from './queries.ts';
import { Told } from './told.tsx';

export function LapsedAgreements(household: Household): ReactNode {
  const { group, places, sharing } = household;
  return places
    .filter(({ id }) => sharing.lapsed.includes(id))
    .map((place) => (
      <Notice
        key={place.id}
        tone="warning"
        title={`${place.name} has changed`}
        action={
          <ReviewButton {...household} place={place}>
            <ActionButton size="xs" run={() => changeSharing(group.id, { decline: place.id })} refreshes={[GROUPS_KEY]}>
              Leave it unshared
            </ActionButton>
          </ReviewButton>
        }
      >
        That ended your agreement. The group hears of no new visit of yours there unless you agree again.
      </Notice>
    ));
}

export function PlacesToShare(household: Household): ReactNode {
  const { places, sharing } = household;
  if (places.length === 0) {
    return (
      <Empty icon={IconMapPin} title="The group has no places yet">
        Once an owner adds one, you can choose whether to share it.
      </Empty>
    );
  }
  return (
    <SearchablePlaces {...household}>
      {(found) => (
        <Rows>
          {found.map((place) => {
            const since = sharing.since[place.id];
            return (
              <Row
                key={place.id}
                icon={IconMapPin}
                title={place.name}
                badges={since && <Badge>Shared</Badge>}
                detail={since ? `Since ${formatDate(since)}` : 'Not shared'}
              >
                <ReviewButton {...household} place={place} />
              </Row>
            );
          })}
        </Rows>
      )}
    </SearchablePlaces>
  );
}

export function Sharing(household: Household): ReactNode {
  const { group, sharing } = household;
  async function saveSilence(sharesSilence: boolean): Promise<void> {
    await changeSharing(group.id, { sharesSilence });
    await queryClient.invalidateQueries({ queryKey: GROUPS_KEY });
  }
  return (
    <>
      <Panel
        title="What you share"
        description="Arrivals and departures at the places that you agree to, and never your position. Your private places and pauses always win."
      >
        <PlacesToShare {...household} />
        <SavedSwitch
          label="A missed arrival may say that my phone has been silent"
          description="It helps others tell a flat battery from a delay. A pause or a private place looks like the same silence."
          checked={sharing.sharesSilence}
          save={saveSilence}
        />
      </Panel>
      <Told {...household} />
    </>
  );
}
