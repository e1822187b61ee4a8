import { z } from 'zod';
import { operatorApp } from '../operator-app.ts';
import type { Kind } from '../port.ts';

const [APP_ID_KEY] = operatorApp('FACEBOOK').keys;
const AUDIENCE = 'Nobody until you tap the link, and then whoever you choose on Facebook.';

export const facebookShare: Kind = {
  title: 'Facebook profile (share link)',
  description:
    'Facebook has let no app post to a personal profile since 2018. Sojourn posts nothing: it offers a link that ' +
    'shares a map of the place with one tap.',
  settings: z.strictObject({}),
  operatorKeys: () => [APP_ID_KEY],
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: true, words: AUDIENCE }),
  carriesTime: false,
  events: ['arrival'],
  deduplicatesForMs: Number.POSITIVE_INFINITY,

  async send({ env, post }) {
    const [lat, lon] = [post.checkIn?.place.lat.toFixed(5), post.checkIn?.place.lon.toFixed(5)];
    const href = `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}&zoom=17`;
    const query = new URLSearchParams({ app_id: env[APP_ID_KEY]?.trim() ?? '', display: 'page', href });
    return { offered: true, url: `https://www.facebook.com/dialog/share?${query}` };
  },
};
