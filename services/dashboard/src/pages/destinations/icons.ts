import {
  type Icon,
  IconBellRinging,
  IconBrandFacebook,
  IconBrandFoursquare,
  IconBrandGoogle,
  IconBrandMastodon,
  IconBrowser,
  IconCalendarEvent,
  IconMail,
  IconShare,
  IconSmartHome,
  IconWebhook,
} from '@tabler/icons-react';
import type { Kind } from './queries.ts';

export const KIND_ICONS: Record<Kind['kind'], Icon> = {
  swarm: IconBrandFoursquare,
  'facebook-page': IconBrandFacebook,
  'facebook-share': IconShare,
  'google-calendar': IconBrandGoogle,
  icalendar: IconCalendarEvent,
  mastodon: IconBrandMastodon,
  email: IconMail,
  ntfy: IconBellRinging,
  mqtt: IconSmartHome,
  webhook: IconWebhook,
  'web-push': IconBrowser,
};
