import { Anchor, Badge, Box, Button, Group, Stack, Text } from '@mantine/core';
import { IconChevronDown, IconChevronUp } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { body, type Schemas } from '../../api/client.ts';
import { DELIVERIES_KEY, NOTICES_KEY, VISITS_KEY } from '../../api/keys.ts';
import { queryClient } from '../../api/query-client.ts';
import { formatCount } from '../../format/amounts.ts';
import { webAddress } from '../../format/links.ts';
import { formatDateTime, formatTime } from '../../format/time.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Rows } from '../../ui/panel.tsx';
import { EVENTS, OUTCOMES, STATES, STEPS } from './delivery-words.ts';
import { KIND_ICONS } from './icons.ts';
import { Resend } from './resend.tsx';
import { useScope } from './scope.ts';

type Delivery = Schemas['Delivery'];

const refreshes = [DELIVERIES_KEY, VISITS_KEY, NOTICES_KEY];

function StateBadge({ state }: Pick<Delivery, 'state'>): ReactNode {
  return <Badge color={STATES[state].color}>{STATES[state].label}</Badge>;
}

function Actions({ delivery }: { delivery: Delivery }): ReactNode {
  const { id, actions, state, destination, userId, person } = delivery;
  const isNews = Boolean(userId ?? person);
  const { api } = useScope();
  const doing = (action: Delivery['actions'][number]) => ({
    size: 'xs',
    refreshes,
    run: () => body(api.POST('/api/v1/deliveries/{id}/{action}', { params: { path: { id, action } } })),
  });
  async function resend(): Promise<void> {
    await doing('resend').run();
    await Promise.all(refreshes.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
  }
  const isPosted = state === 'sent' || state === 'unknown' || state === 'dismissed';
  return (
    <>
      {actions.includes('approve') && (
        <ActionButton variant="filled" {...doing('approve')}>
          Post it
        </ActionButton>
      )}
      {actions.includes('resend') && isNews && (
        <ConfirmButton label="Resend" title={`Send to ${destination.name}?`} submit="Send it" {...doing('resend')}>
          {isPosted && 'It may have been delivered already, and could then appear twice. '}
          Sojourn tries it now, if {userId && 'it is still shared and '}this destination may get it.
        </ConfirmButton>
      )}
      {actions.includes('resend') && !isNews && (
        <DialogButton size="xs" label="Resend" title={`Send to ${destination.name}?`}>
          {(close) => <Resend delivery={delivery} resend={resend} close={close} />}
        </DialogButton>
      )}
      {state === 'undoing' ? (
        <ConfirmButton label="Dismiss" title="Dismiss this take-down?" submit="Leave it up" {...doing('dismiss')}>
          Sojourn will not try again. If the post is still at {destination.name}, it stays unless you remove it there
          yourself.
        </ConfirmButton>
      ) : (
        actions.includes('dismiss') && <ActionButton {...doing('dismiss')}>Dismiss</ActionButton>
      )}
      {actions.includes('undo') && (isPosted || !actions.includes('dismiss')) && (
        <ConfirmButton
          label={isPosted ? 'Take down' : 'Cancel'}
          title={isPosted ? `Take it down from ${destination.name}?` : `Stop sending to ${destination.name}?`}
          submit={isPosted ? 'Take it down' : 'Stop sending'}
          {...doing('undo')}
        >
          {isNews ? 'That changes nothing on the group’s page.' : 'The check-in itself stays in your timeline.'}
        </ConfirmButton>
      )}
    </>
  );
}

function Attempts({ attempts, timeZone }: Pick<Delivery, 'attempts'> & { timeZone?: string }): ReactNode {
  return (
    <Stack component="ol" aria-label="Attempts" gap={6} m={0} mt={6} pl="md">
      {attempts.map(({ step, startedAt, outcome, detail }) => (
        <Text component="li" key={`${step} ${startedAt}`} size="xs">
          {STEPS[step]}: {OUTCOMES[outcome]}
          <Text span inherit display="block" c="dimmed">
            {formatDateTime(startedAt, timeZone)}
            {detail && ` · ${detail}`}
          </Text>
        </Text>
      ))}
    </Stack>
  );
}

interface DeliveryRowProps {
  delivery: Delivery;
  /** Set when the row is shown under a visit, which already gives its place, time and zone. */
  visit?: Schemas['Visit'];
}

/** One delivery in `Rows`: its state and why, its attempts, and whatever can be done about it. */
export function DeliveryRow({ delivery, visit }: DeliveryRowProps): ReactNode {
  const { destination, event, state, reason, text, placeName, createdAt, nextAttemptAt, attempts } = delivery;
  const [isOpen, setOpen] = useState(false);
  const [Picture, Chevron] = [KIND_ICONS[destination.kind], isOpen ? IconChevronUp : IconChevronDown];
  const [timeZone, url] = [visit?.place.timeZone, webAddress(delivery.url)];
  // News of a group's member, who is named in its text, must not read as the user's own visit.
  const whose = delivery.userId ? 'a group’s member' : delivery.person;
  const what = whose ? `${EVENTS[event]} of ${whose}` : EVENTS[event];
  const about = visit ? [what] : [what, placeName, formatDateTime(createdAt)];
  return (
    <Group component="li" wrap="nowrap" align="flex-start" gap="sm">
      <Picture size={22} stroke={1.6} aria-hidden style={{ flex: 'none' }} />
      <Box flex={1} miw={0}>
        <Group justify="space-between" wrap="nowrap" align="flex-start" gap="xs">
          <Text size="sm" fw={550} miw={0}>
            {destination.name}
            <Text span inherit fw={400} c="dimmed">
              {` · ${about.filter(Boolean).join(' · ')}`}
            </Text>
          </Text>
          <Box flex="none" lh={1}>
            <StateBadge state={state} />
          </Box>
        </Group>
        {text && (
          <Text size="sm" c="dimmed" lineClamp={3}>
            “{text}”
          </Text>
        )}
        {reason && <Text size="sm">{reason}</Text>}
        {nextAttemptAt && attempts.length > 0 && (
          <Text size="sm">Next try at {formatTime(nextAttemptAt, timeZone)}.</Text>
        )}
        <Group gap="xs" mt={6}>
          <Actions delivery={delivery} />
          {url && (
            <Anchor href={url} target="_blank" rel="noreferrer" size="sm">
              {state === 'offered' ? 'Share it' : 'Open the post'}
            </Anchor>
          )}
          {attempts.length > 0 && (
            <Button
              variant="transparent"
              size="compact-xs"
              px={0}
              aria-expanded={isOpen}
              rightSection={<Chevron size={14} aria-hidden />}
              onClick={() => setOpen(!isOpen)}
            >
              {formatCount(attempts.length, 'attempt')}
            </Button>
          )}
        </Group>
        {isOpen && <Attempts attempts={attempts} timeZone={timeZone} />}
      </Box>
    </Group>
  );
}

export function VisitDeliveries({ visit, deliveries }: { visit: Schemas['Visit']; deliveries: Delivery[] }): ReactNode {
  const rows = deliveries.map((delivery) => <DeliveryRow key={delivery.id} delivery={delivery} visit={visit} />);
  return rows.length > 0 && <Rows>{rows}</Rows>;
}
