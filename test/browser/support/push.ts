/** Chromium can subscribe only at Google, so pages get the stand-in's subscriptions. All else is the browser's own. */
export async function subscribeAtStandIn(service, context) {
  const subscriptions = [];
  await context.exposeFunction('newSubscription', (serverKey) => {
    subscriptions.push(Object.assign(service.open(), { serverKey }));
    const { endpoint, ...keys } = service.settings(subscriptions.at(-1));
    return JSON.stringify({ endpoint, keys });
  });
  await context.addInitScript(() => {
    const current = () =>
      localStorage.subscription && {
        toJSON: () => JSON.parse(localStorage.subscription),
        unsubscribe: async () => localStorage.removeItem('subscription'),
      };
    if (!window.PushManager) return;
    PushManager.prototype.getSubscription = async () => current() ?? null;
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      localStorage.subscription ??= await window.newSubscription(applicationServerKey);
      return current();
    };
  });
  return subscriptions;
}
