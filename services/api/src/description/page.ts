import { escapedHtml } from '@sojourn/runtime/html';
import { type ApiDocument, type Content, nameOfReference, type Operation, type Reply, type Schema } from './openapi.ts';
import { fieldHtml, prose, schemaHtml } from './schema-html.ts';

const STYLE = `
:root { color-scheme: light dark; --quiet: #555e68; --line: #d5d9de; --link: #0b5cad; --paper: #fff }
@media (prefers-color-scheme: dark) { :root { --quiet: #a9b1ba; --line: #3c4248; --link: #7dbbff; --paper: #17191c } }
body { margin: 0 auto; max-width: 72rem; padding: 0 1rem 4rem; background: var(--paper); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
a { color: var(--link) }
code { font: 0.9em ui-monospace, monospace }
h2 { margin: 2.5rem 0 0.5rem }
h3 { margin: 1rem 0 0.25rem; font-size: 1rem }
p { margin: 0.25rem 0 }
ul { margin: 0.25rem 0; padding: 0; list-style: none }
li { margin: 0.4rem 0 }
li ul { padding-left: 0.75rem; border-left: 2px solid var(--line) }
details { border-top: 1px solid var(--line) }
details > div { padding: 0 0 1rem 1rem; scroll-margin-top: 7rem }
summary { padding: 0.5rem 0; cursor: pointer }
summary span { display: block; padding-left: 1rem }
nav { columns: 2 }
nav a { display: block; padding: 0.15rem 0 }
.quiet { color: var(--quiet) }
@media (min-width: 60rem) {
  body { padding-left: 16rem }
  nav { position: fixed; inset-block: 0; box-sizing: border-box; width: 13rem; margin-left: -15rem; padding: 1rem 0; overflow-y: auto; columns: auto; font-size: 0.9rem }
}`;

const anchorOf = (title: string): string => escapedHtml(title.toLowerCase().replaceAll(' ', '-'));
const headingOf = (title: string): string => escapedHtml(title.charAt(0).toUpperCase() + title.slice(1));
const list = (items: string[]): string => `<ul>${items.join('')}</ul>`;
const part = (title: string, html: string): string => html && `<h3>${title}</h3>${html}`;

/** The `id` is inside, so that a link to it opens the fold. */
function fold(id: string, summary: string, html: string): string {
  return `<details><summary>${summary}</summary><div id="${escapedHtml(id)}">${html}</div></details>`;
}

function contentHtml(content: Content = {}): string {
  return Object.entries(content)
    .map(([type, { schema }]) => `<div>${schemaHtml(schema, [escapedHtml(type)])}</div>`)
    .join('');
}

function replyHtml(name: string, { description, headers = {}, content }: Reply): string {
  const fields = Object.entries(headers).map(([header, { schema, description }]) =>
    fieldHtml(header, { ...schema, description }, true, ['header']),
  );
  return `<b>${escapedHtml(name)}</b> ${prose(description)}${contentHtml(content)}${fields.length > 0 ? list(fields) : ''}`;
}

function repliesHtml(responses: Operation['responses']): string {
  const replies = Object.entries(responses).sort(([a], [b]) => a.localeCompare(b));
  const own = replies.flatMap(([status, reply]) => ('$ref' in reply ? [] : [`<li>${replyHtml(status, reply)}`]));
  const errors = replies.flatMap(([status, reply]) =>
    '$ref' in reply ? [`<a href="#error-${nameOfReference(reply.$ref)}">${status}</a>`] : [],
  );
  return list(own) + (errors.length > 0 ? `<p>Errors: ${errors.join(', ')}</p>` : '');
}

function credentialsHtml({ security }: Operation): string {
  return security
    .flatMap((choice) => Object.entries(choice))
    .map(([name, [role]]) => `<a href="#credential-${name}">${name}</a>${role ? ` (${role})` : ''}`)
    .join(' or ');
}

function operationHtml(title: string, operation: Operation): string {
  const { operationId = '', summary, description, parameters = [], requestBody, responses } = operation;
  const fields = parameters.map(({ name, schema, description, required, in: where }) =>
    fieldHtml(name, { description, ...schema }, required, [where]),
  );
  const html = [
    `<p><a href="#${operationId}"><code>${operationId}</code></a></p>`,
    description ? `<p>${prose(description)}</p>` : '',
    part('Credential', credentialsHtml(operation)),
    part('Parameters', fields.length > 0 ? list(fields) : ''),
    part('Body', contentHtml(requestBody?.content)),
    part('Replies', repliesHtml(responses)),
  ];
  return fold(operationId, `<code>${title}</code><span class="quiet">${prose(summary)}</span>`, html.join(''));
}

/** The HTML of the operations under each tag. */
function operationsByTag({ paths, webhooks }: ApiDocument): Map<string, string> {
  const sections = new Map<string, string>();
  for (const [path, methods] of Object.entries({ ...paths, ...webhooks })) {
    for (const [method, operation] of Object.entries(methods)) {
      const [tag = 'other'] = operation.tags ?? [];
      const name = escapedHtml(path).replaceAll('/', '<wbr>/');
      const title = path in webhooks ? `<b>${name}</b>` : `<b>${method.toUpperCase()}</b> ${name}`;
      sections.set(tag, (sections.get(tag) ?? '') + operationHtml(title, operation));
    }
  }
  return sections;
}

/** Only those that the page links to: the document has most schemas twice, as input and as output. */
function linkedSchemasHtml(html: string, schemas: Record<string, Schema>): string {
  const linksIn = (text: string): string[] => [...text.matchAll(/"#schema-(\w+)"/g)].map(([, name = '']) => name);
  const names = new Set(linksIn(html));
  const folds = new Map<string, string>();
  for (const name of names) {
    const body = schemaHtml(schemas[name] ?? {});
    folds.set(name, fold(`schema-${name}`, `<code><b>${name}</b></code>`, body));
    for (const next of linksIn(body)) names.add(next);
  }
  return [...names]
    .sort()
    .map((name) => folds.get(name))
    .join('');
}

/** The whole document as one page, with no script. */
export function referencePage(document: ApiDocument): string {
  const { info, servers, components } = document;
  const credentials = Object.entries(components.securitySchemes).map(
    ([name, { description }]) => `<li id="credential-${name}"><b>${name}</b> ${prose(description)}`,
  );
  const errors = Object.entries(components.responses).map(
    ([name, reply]) => `<li id="error-${name}">${replyHtml(name, reply)}`,
  );
  const sections = new Map([
    ['credentials', list(credentials)],
    ...operationsByTag(document),
    ['errors', list(errors)],
  ]);
  sections.set('schemas', linkedSchemasHtml([...sections.values()].join(''), components.schemas));
  const title = `${escapedHtml(info.title)} API`;
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
<header>
<h1>${title}</h1>
<p>${prose(info.description)}</p>
<p>Paths start at <code>${escapedHtml(servers[0]?.url ?? '/')}</code>. This page is made from the <a href="openapi.json">OpenAPI document</a>.</p>
</header>
<nav aria-label="Sections">${[...sections.keys()].map((name) => `<a href="#${anchorOf(name)}">${headingOf(name)}</a>`).join('')}</nav>
<main>${[...sections].map(([name, html]) => `<h2 id="${anchorOf(name)}">${headingOf(name)}</h2>${html}`).join('\n')}</main>
</html>`;
}
