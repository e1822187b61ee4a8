import { email } from './kinds/email.ts';
import { facebookPage } from './kinds/facebook-page.ts';
import { facebookShare } from './kinds/facebook-share.ts';
import { googleCalendar } from './kinds/google-calendar.ts';
import { icalendar } from './kinds/icalendar.ts';
import { mastodon } from './kinds/mastodon.ts';
import { mqtt } from './kinds/mqtt.ts';
import { ntfy } from './kinds/ntfy.ts';
import { swarm } from './kinds/swarm.ts';
import { webPush } from './kinds/web-push.ts';
import { webhook } from './kinds/webhook.ts';
import type { Kind, KindName } from './port.ts';

/** Each kind loads its library only when it is first used. */
export const KINDS: Record<KindName, Kind> = {
  webhook,
  ntfy,
  email,
  icalendar,
  'google-calendar': googleCalendar,
  mqtt,
  swarm,
  mastodon,
  'facebook-page': facebookPage,
  'facebook-share': facebookShare,
  'web-push': webPush,
};
