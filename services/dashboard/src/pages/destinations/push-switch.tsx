import { Switch } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { canPush, currentSessionId, currentSubscription, keyOf, startPush, stopPush } from '../../api/push.ts';
import { queryClient } from '../../api/query-client.ts';
import { useInstallation } from '../../api/session.ts';
import { describeBrowser } from '../../format/browser.ts';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import type { Destination } from '../places/audience.tsx';
import { changeDestination, destinationsQuery, MENDED_KEYS } from './queries.ts';

const LABEL = 'Notifications in this browser';
const BROWSER_KEY = ['push-browser'];

function whyImpossible(): string | undefined {
  if (!isSecureContext) return 'Browsers allow these only over HTTPS, and this page came over plain HTTP.';
  if (canPush()) return undefined;
  // An iPad calls itself a Mac.
  const isIos = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
  if (!isIos) return 'This browser cannot show them.';
  return matchMedia('(display-mode: standalone)').matches
    ? 'They need iOS 16.4 or later.'
    : 'First tap Share, then Add to Home Screen. Open Sojourn from there, and switch this on.';
}

function wordsFor(destination: Destination | undefined, isOn: boolean, isForNews?: boolean): string {
  if (!destination || !isOn) {
    return `Get ${isForNews ? 'news, ' : ''}questions and faults here, even with Sojourn closed. They pass through the browser’s push service, encrypted.`;
  }
  if (destination.failing) return `The last one did not get through. ${destination.failing.reason}`;
  if (isForNews) return 'This browser is one of your channels until you sign out.';
  const unnamed = destination.sendsVenues && !destination.seenByOthers ? '' : ' They name no venue.';
  return `Questions and faults come here until you sign out.${unnamed}`;
}

function Subscribing({ isForNews }: { isForNews?: boolean }): ReactNode {
  const { pushKey } = useInstallation();
  const destinations = useQuery(destinationsQuery);
  const browser = useQuery({
    queryKey: BROWSER_KEY,
    queryFn: async () => ({
      permission: Notification.permission,
      key: keyOf(await currentSubscription()),
      sessionId: await currentSessionId(),
    }),
  });
  if (!browser.data || !destinations.data) {
    return (
      <Switch label={LABEL} description={(browser.error ?? destinations.error)?.message} checked={false} disabled />
    );
  }
  const { permission, key, sessionId } = browser.data;
  if (permission === 'denied') {
    const description = 'They are blocked for this site. Allow them in the browser’s settings, then come back.';
    return <Switch label={LABEL} description={description} checked={false} disabled />;
  }
  // A subscription that another user made, or an earlier sign-in, brings this user nothing.
  const working = destinations.data.items.find(
    (each) =>
      each.sessionId === sessionId &&
      each.settings.p256dh === key &&
      each.status === 'ready' &&
      permission === 'granted',
  );
  const isOn = !!working?.enabled && working.sendsNotices;
  async function save(on: boolean): Promise<void> {
    try {
      if (!on) await stopPush();
      else if (working) await changeDestination(working.id, { enabled: true, sendsNotices: true });
      else await startPush(pushKey, describeBrowser(navigator.userAgent));
    } finally {
      await Promise.all([BROWSER_KEY, ...MENDED_KEYS].map((queryKey) => queryClient.invalidateQueries({ queryKey })));
    }
  }
  return <SavedSwitch label={LABEL} description={wordsFor(working, isOn, isForNews)} checked={isOn} save={save} />;
}

/** Makes this browser one of the user's channels, or says why it cannot be one. */
export function PushSwitch({ isForNews }: { isForNews?: boolean }): ReactNode {
  const obstacle = whyImpossible();
  return obstacle ? (
    <Switch label={LABEL} description={obstacle} checked={false} disabled />
  ) : (
    <Subscribing isForNews={isForNews} />
  );
}
