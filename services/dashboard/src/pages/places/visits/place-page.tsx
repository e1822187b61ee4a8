import { ActionIcon, Badge, Button, Group, Stack, Text, Title } from '@mantine/core';
import { IconArrowLeft, IconMapQuestion } from '@tabler/icons-react';
import { skipToken, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { ApiError, api, body, type Schemas } from '../../../api/client.ts';
import { VISITS_KEY } from '../../../api/keys.ts';
import { PanelBody } from '../../../map/map-page.tsx';
import { DialogButton } from '../../../ui/dialog.tsx';
import { Empty, Loaded } from '../../../ui/states.tsx';
import { ExpectedHere } from '../../expectations/expected-here.tsx';
import { countryOf } from '../../venues/country.ts';
import { Credits } from '../../venues/credits.tsx';
import { EditVenue } from '../../venues/edit-venue.tsx';
import { categoryOf } from '../../venues/words.ts';
import { MODES, type Place } from '../modes.ts';
import { SharedNote } from '../shared-note.tsx';
import { Summary } from './summary.tsx';
import { VisitList } from './visit-list.tsx';

function useVenue(id: string | undefined): Schemas['OwnVenue'] | undefined {
  return useQuery({
    queryKey: [...VISITS_KEY, 'venue', id],
    queryFn: id ? () => body(api.GET('/api/v1/venues/{id}', { params: { path: { id } } })) : skipToken,
  }).data;
}

interface PlacePageProps {
  id: string;
  /** Undefined for a venue, and for a place that has been deleted. */
  place: Place | undefined;
  report: UseQueryResult<Schemas['PlaceReport']>;
  edit: () => void;
}

/** What the visits to one place or venue add up to. */
export default function PlacePage({ id, place, report, edit }: PlacePageProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  const venue = useVenue(report.data?.kind === 'venue' && report.data.exists ? id : undefined);
  const isUnknown = report.error instanceof ApiError && [400, 404].includes(report.error.status);
  const about = [
    place && MODES[place.mode].label,
    report.data?.exists === false && 'Deleted, but its visits are kept',
    venue && (categoryOf(venue) ?? 'Venue'),
    [venue?.town, venue?.country && countryOf(venue.country)].filter(Boolean).join(', '),
  ];
  return (
    <PanelBody>
      <Stack>
        <div>
          <Group gap={6} wrap="nowrap">
            <ActionIcon
              component={Link}
              href="/places"
              variant="subtle"
              color="gray"
              size="lg"
              ml={-8}
              aria-label="Back to the places"
            >
              <IconArrowLeft size={20} aria-hidden />
            </ActionIcon>
            <Title order={1} fz="1.3rem" flex={1} miw={0} ref={heading} tabIndex={-1} style={{ outline: 'none' }}>
              {(place ?? report.data)?.name ?? 'Place'}
            </Title>
            {place && (
              <Button variant="default" flex="none" onClick={edit}>
                Edit
              </Button>
            )}
            {venue && (
              <DialogButton label="Edit" title="Edit venue">
                {(close) => <EditVenue venue={venue} close={close} />}
              </DialogButton>
            )}
          </Group>
          <Group gap={6}>
            <Text size="sm" c="dimmed">
              {about.filter(Boolean).join(' · ')}
            </Text>
            {(place ?? venue)?.tags?.map((tag) => (
              <Badge key={tag}>{tag}</Badge>
            ))}
          </Group>
        </div>
        {place?.group && <SharedNote name={place.name} group={place.group} />}
        {isUnknown ? (
          <Empty icon={IconMapQuestion} title="There is no such place">
            It may have been deleted, or be hidden by a private place.
          </Empty>
        ) : (
          <Loaded query={report}>
            {(data) => (
              <>
                <Summary report={data} isPrivate={place?.mode === 'private'} />
                {place && <ExpectedHere place={place} />}
                <VisitList placeId={id} />
              </>
            )}
          </Loaded>
        )}
        <Credits venues={[venue]} showsTowns={Boolean(venue?.town)} />
      </Stack>
    </PanelBody>
  );
}
