// Shows pushed messages, and sends the answers to them. It caches nothing, and handles no request of a page.
declare const self: ServiceWorkerGlobalScope;

/** What the `web-push` kind of destination sends. */
interface Message {
  tag: string;
  text: string;
  link?: string;
  buttons: { label: string; url: string }[];
}

function show(message: Message): Promise<void> {
  const [title = '', ...rest] = message.text.split('\n');
  // A browser keeps as many buttons as it has room for: two in Chrome, and none in Safari.
  const actions = message.buttons.map(({ label }, index) => ({ action: String(index), title: label }));
  const options = { body: rest.join('\n'), tag: message.tag, icon: '/icon-192.png', data: message, actions };
  return self.registration.showNotification(title, options);
}

/** The dashboard may be open under another name than the one that links are made with. */
function atThisOrigin(url: string): string {
  return new URL(url).pathname;
}

async function answer({ tag }: Message, url: string): Promise<void> {
  const reply = await fetch(atThisOrigin(url), { method: 'POST' }).catch(() => undefined);
  // A session ends after a month without use, and takes the notifications with it. An answer counts as use.
  if (reply?.ok) return void (await fetch('/api/v1/auth/session').catch(() => undefined));
  const why = reply && reply.status < 500 ? 'The question is no longer open.' : 'Sojourn could not be reached.';
  await show({ tag, text: `Your answer was not taken\n${why}`, buttons: [] });
}

async function open({ link = '/' }: Message): Promise<void> {
  const url = new URL(link, self.origin);
  const path = url.pathname === '/' ? `${self.origin}/` : url.href;
  // Only a window that is there already is used, as another may hold a half-filled form.
  const shown = (await self.clients.matchAll({ type: 'window', includeUncontrolled: true })).find(
    ({ url }) => url === path,
  );
  await (shown ? shown.focus() : self.clients.openWindow(path));
}

self.addEventListener('install', () => void self.skipWaiting());

self.addEventListener('push', (event) => {
  if (event.data) event.waitUntil(show(event.data.json()));
});

self.addEventListener('notificationclick', (event) => {
  const message: Message = event.notification.data;
  const button = event.action ? message.buttons[Number(event.action)] : undefined;
  event.notification.close();
  event.waitUntil(button ? answer(message, button.url) : open(message));
});
