import { ELSEWHERE_MODES, type User } from '@sojourn/accounts';
import { changeJournalSettings, countStaysPastHistory } from '@sojourn/privacy';
import { ConflictError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { readMapSettings } from '../http/map-settings.ts';

const elsewhere = z
  .enum(ELSEWHERE_MODES)
  .describe('What a stay at no place brings: only its record, a question, or a check-in when the venue is sure.');
const lookUp = z.boolean().describe('Whether the search provider may be asked for the venues around a stay.');

const settingsSchema = z
  .object({
    keep: z.boolean().nullable().describe('Whether stays outlast the history period. Null until chosen, which is no.'),
    staysPastHistory: z
      .number()
      .describe('How many stays, with visits outside the hours, are erased if `keep` is turned off now.'),
    elsewhere,
    lookUp,
    lookUpProvider: z.string().nullable().describe('The host that a look-up asks, or null where there is none.'),
  })
  .meta({ id: 'JournalSettings' });

export const journalSettingsRoutes: Routes = (api, platform) => {
  const { searchUrl } = readMapSettings(platform.config.env);
  const lookUpProvider = searchUrl === null ? null : new URL(searchUrl).hostname;

  const settingsJson = async (user: User): Promise<z.infer<typeof settingsSchema>> => ({
    keep: user.keepsJournal ?? null,
    staysPastHistory: await countStaysPastHistory(platform, user),
    elsewhere: user.elsewhere ?? 'record',
    lookUp: user.looksUpVenues ?? false,
    lookUpProvider,
  });

  api.get('/journal/settings', {
    schema: { summary: 'What becomes of stays at no place', response: { 200: settingsSchema } },
    handler: ({ user }) => settingsJson(user),
  });

  api.patch('/journal/settings', {
    schema: {
      summary: 'Choose what becomes of stays at no place; turning `keep` off erases those past the history period',
      body: z.strictObject({ keep: z.boolean(), elsewhere, lookUp }).partial(),
      response: { 200: settingsSchema },
    },
    async handler({ user, body }) {
      if (body.lookUp && lookUpProvider === null) {
        throw new ConflictError('This installation has no search provider to ask.', { field: 'lookUp' });
      }
      const change = { keepsJournal: body.keep, elsewhere: body.elsewhere, looksUpVenues: body.lookUp };
      return settingsJson(await changeJournalSettings(platform, user.id, change));
    },
  });
};
