import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';

/** Gives assertions that hold real traffic against an OpenAPI document. */
export function checksOf(document) {
  const ajv = addFormats(new Ajv({ strict: false, validateSchema: false })).addSchema(document, 'api');
  const escaped = (key) => encodeURIComponent(key.replaceAll('/', '~1'));
  const pointerTo = (...keys) => `#/${keys.map(escaped).join('/')}`;

  function expectToFit(pointer, value) {
    const validate = ajv.getSchema(`api${pointer}/content/application~1json/schema`);
    expect(validate(value) ? [] : validate.errors, `${pointer}: ${JSON.stringify(value)}`).toEqual([]);
  }

  return {
    expectBody: (method, path, body) => expectToFit(pointerTo('paths', path, method, 'requestBody'), body),

    expectReply(method, path, status, body) {
      const { responses } = document.paths[path][method];
      const key = status in responses ? `${status}` : `${Math.floor(status / 100)}XX`;
      expectToFit(responses[key].$ref ?? pointerTo('paths', path, method, 'responses', key), body);
    },

    expectWebhook({ headers, event }) {
      expect(Object.keys(document.webhooks)).toContain(event.type);
      const named = document.webhooks[event.type].post.parameters.map(({ name }) => name);
      expect(Object.keys(headers).filter((name) => name.startsWith('webhook-'))).toEqual(named);
      expectToFit(pointerTo('webhooks', event.type, 'post', 'requestBody'), event);
    },
  };
}
