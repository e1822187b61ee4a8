import { InputError, NotFoundError } from '@sojourn/runtime/errors';
import { escapedHtml } from '@sojourn/runtime/html';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Api } from '../http/api.ts';

export const htmlReply = { 200: { content: { 'text/html': { schema: z.string() } } } };

/** A page of one sentence. Its button posts to the page's own address. */
export function page(reply: FastifyReply, text: string, button?: string): string {
  reply.type('text/html; charset=utf-8').header('referrer-policy', 'same-origin').header('x-frame-options', 'DENY');
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Sojourn</title>
<main>
<h1>Sojourn</h1>
<p>${escapedHtml(text)}</p>
${button ? `<form method="post"><button>${escapedHtml(button)}</button></form>` : ''}
</main>
</html>`;
}

/** Forms, phones and mail programs each post a body of their own, and a link's token says all that is needed. */
export function ignoreBodies(api: Api): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer', bodyLimit: 4096 }, (_request, _body, done) => done(null));
}

/** For routes that a person opens in a browser. */
export function showErrorsAsPages(api: Api): void {
  api.setErrorHandler((error, _request, reply) => {
    if (!(error instanceof InputError)) throw error;
    return reply.code(error instanceof NotFoundError ? 404 : 409).send(page(reply, error.message));
  });
}
