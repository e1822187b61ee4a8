import { api, body, type Schemas } from './client.ts';

type Destination = Schemas['Destination'];

export function canPush(): boolean {
  return 'serviceWorker' in navigator && 'PushManager' in window && 'Notification' in window;
}

/** Whichever user made it. */
export async function currentSubscription(): Promise<PushSubscription | null> {
  const registration = canPush() ? await navigator.serviceWorker.getRegistration() : undefined;
  return (await registration?.pushManager.getSubscription()) ?? null;
}

export function keyOf(subscription: PushSubscription | null): string | undefined {
  return subscription?.toJSON().keys?.p256dh;
}

export async function currentSessionId(): Promise<string | undefined> {
  return (await body(api.GET('/api/v1/me/sessions'))).items.find(({ current }) => current)?.id;
}

/** Ends this browser's subscription, clears what it shows, and deletes the user's destinations that led to it. */
export async function stopPush(): Promise<void> {
  const subscription = await currentSubscription();
  const key = keyOf(subscription);
  await subscription?.unsubscribe();
  const registration = await navigator.serviceWorker.getRegistration();
  for (const shown of (await registration?.getNotifications()) ?? []) shown.close();
  const [{ items }, session] = await Promise.all([body(api.GET('/api/v1/destinations')), currentSessionId()]);
  const leadsHere = ({ sessionId, settings }: Destination): boolean =>
    sessionId === session || (key !== undefined && settings.p256dh === key);
  for (const { id } of items.filter(leadsHere)) {
    await body(api.DELETE('/api/v1/destinations/{id}', { params: { path: { id } } }));
  }
}

/** Always subscribes afresh, so that nothing meant for an earlier user of this browser can reach it. */
export async function startPush(applicationServerKey: string, name: string): Promise<void> {
  // Safari asks only while the tap is fresh, so this comes first.
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Error('The browser did not allow notifications.');
  }
  await navigator.serviceWorker.register('/service-worker.js');
  const { pushManager } = await navigator.serviceWorker.ready;
  await stopPush();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }).catch(() => {
    throw new Error('The browser could not subscribe. It may be in a private window, or have no push service.');
  });
  const { endpoint, keys } = subscription.toJSON();
  const preferences = { name, sendsCheckins: false, sendsNotices: true, sendsVenues: true };
  const destination = { kind: 'web-push', ...preferences, endpoint, p256dh: keys?.p256dh, auth: keys?.auth };
  await body(api.POST('/api/v1/destinations', { body: destination as never })).catch(async (error) => {
    await subscription.unsubscribe();
    throw error;
  });
}
