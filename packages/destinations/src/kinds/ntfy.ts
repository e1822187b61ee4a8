import { HOUR, SECOND } from '@sojourn/core/time';
import { derivedId } from '@sojourn/runtime/tokens';
import type { AxiosRequestConfig } from 'axios';
import { z } from 'zod';
import { beforePosting, SendFailure } from '../failure.ts';
import { secretField, serverField, textField } from '../fields.ts';
import { isSuccess, parseReply, type Reply, replyFailure, request } from '../http.ts';
import type { Answers, AttemptContext, Connection, Kind } from '../port.ts';
import { buttonsFor, withCredit } from '../questions.ts';
import { oneLine, shortened } from '../template.ts';

const DAILY_LIMIT_CODE = 42_908;
/** Past 4,096 bytes a message turns into an attachment. */
const MESSAGE_CHARACTERS = 1000;
const TITLE_CHARACTERS = 60;
const MOST_BUTTONS = 3;

const settings = z.strictObject({
  server: serverField().prefault('https://ntfy.sh').meta({ title: 'Server' }),
  topic: z
    .string()
    .regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, - or _')
    .meta({ title: 'Topic' }),
  protected: z.boolean().default(false).meta({
    title: 'Only I can read this topic',
    description: 'Sojourn checks before each message that a stranger cannot read it.',
  }),
  token: secretField('Access token'),
  username: textField().optional().meta({ title: 'User name', description: 'With a password, in place of a token.' }),
  password: secretField('Password'),
});
type Settings = z.infer<typeof settings>;

const message = z.object({ id: z.string() });

function callApi(connection: Connection<Settings>, config: AxiosRequestConfig): Promise<Reply> {
  const { server, token, username, password = '' } = connection.settings;
  const headers = { ...config.headers, ...(token && { authorization: `Bearer ${token}` }) };
  return request(connection, {
    ...config,
    baseURL: server,
    headers,
    auth: username && !token ? { username, password } : undefined,
  });
}

function failureOf(reply: Reply): SendFailure {
  // No header says when a limit ends.
  const waitMs = reply.data?.code === DAILY_LIMIT_CODE ? HOUR : 5 * SECOND;
  return replyFailure(reply, {
    words: reply.data?.error,
    retryAt: reply.status === 429 ? reply.receivedAt + waitMs : undefined,
  });
}

function polling({ topic }: Settings, tag: string): AxiosRequestConfig {
  return { url: `/${topic}/json`, params: { poll: 1, tags: tag }, responseType: 'text' };
}

async function poll(connection: Connection<Settings>, tag: string): Promise<string> {
  const reply = await callApi(connection, polling(connection.settings, tag));
  // A token may be allowed to write and not to read.
  if (reply.status === 403) throw new SendFailure('refused', 'These credentials may not read the topic.');
  if (!isSuccess(reply)) throw failureOf(reply);
  return reply.data;
}

/**
 * Fails if anyone can read the topic. A token alone does not protect it, and a `protected` topic is sent every place.
 */
async function refuseOpenTopic(connection: Connection<Settings>): Promise<void> {
  const reply = await request(connection, {
    ...polling(connection.settings, 'sojourn'),
    baseURL: connection.settings.server,
  });
  if (reply.status === 401 || reply.status === 403) return;
  if (!isSuccess(reply)) throw failureOf(reply);
  throw new SendFailure(
    'revoked',
    'Anyone can read this topic. Protect it, or switch off "Only I can read this topic".',
  );
}

/** The tag by which a read-back finds the message. It shows on the notification, so it is short. */
function tagOf({ key }: AttemptContext): string {
  return derivedId(key).slice(0, 10);
}

function actionsOf(answers: Answers): object[] {
  const buttons = buttonsFor(answers).slice(0, MOST_BUTTONS);
  return buttons.map((button) => ({ ...button, action: 'http', method: 'POST', clear: true }));
}

export const ntfy: Kind<Settings> = {
  title: 'ntfy',
  description: 'A push notice on arrival, and buttons that answer questions.',
  settings,
  addressFields: ['server'],
  usualAudience: 'Anyone who knows the topic, unless the server protects it.',
  audience: (given) =>
    given.protected
      ? { seenByOthers: false, words: 'Only those whom the server lets read the topic.' }
      : { seenByOthers: true, words: 'Anyone who knows or guesses the topic.' },
  carriesTime: false,
  events: ['arrival', 'departure', 'question', 'notice', 'test', 'missed'],
  departuresAreOptional: true,
  carriesNews: 'as-message',
  // A sequence id merges repeats only from version 2.16, and not on every phone.
  deduplicatesForMs: 0,
  defaultTemplate: 'Checked in at {{ place }}.',
  host: ({ server }) => ({ field: 'server', target: new URL(server) }),

  async send(attempt) {
    if (attempt.settings.protected) await beforePosting(refuseOpenTopic(attempt));
    const { text, link, news } = attempt.post;
    const { answers } = attempt.links();
    const reply = await callApi(attempt, {
      method: 'POST',
      url: '/',
      headers: { 'x-sequence-id': attempt.key },
      data: {
        topic: attempt.settings.topic,
        title: news ? shortened(oneLine(news.group.name), TITLE_CHARACTERS) : 'Sojourn',
        message: shortened(withCredit(text, answers), MESSAGE_CHARACTERS),
        tags: [tagOf(attempt)],
        click: link,
        actions: answers && actionsOf(answers),
      },
    });
    if (!isSuccess(reply)) throw failureOf(reply);
    return parseReply(message, reply.data);
  },

  async readBack(attempt) {
    const line = (await poll(attempt, tagOf(attempt))).split('\n').find((text) => text.includes(`"${tagOf(attempt)}"`));
    return line ? parseReply(message, JSON.parse(line)) : undefined;
  },

  async undo(attempt) {
    const reply = await callApi(attempt, { method: 'DELETE', url: `/${attempt.settings.topic}/${attempt.key}` });
    if (reply.status === 404) throw new SendFailure('refused', 'Only ntfy 2.16 and later can delete a notification.');
    if (!isSuccess(reply)) throw failureOf(reply);
    parseReply(z.object({ event: z.literal('message_delete') }), reply.data);
  },

  leftAfterUndo: "Subscribers were told to remove it. It stays in the server's cache, for 12 hours by default.",
  undoesByKey: true,
  accountOf: ({ settings }) => `${settings.server} ${settings.topic}`,
  verify: async (connection) => void (await poll(connection, 'sojourn')),
};
