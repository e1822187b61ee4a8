import { id } from '../../../services/api/src/http/schemas.ts';

const ID_PATTERN = id.toJSONSchema().pattern;

/** Each route of an OpenAPI document but the uploads, with the schemas of its `path`, `query` and `body` as one object's. */
export function routesOf(document) {
  const resolve = (schema) => (schema.$ref ? document.components.schemas[schema.$ref.split('/').pop()] : schema);
  const inlined = JSON.parse(JSON.stringify(document.paths), (_, value) => (value?.$ref ? resolve(value) : value));
  const ofApi = Object.entries(inlined).filter(([url]) => url.startsWith('/api/v1/'));
  return ofApi.flatMap(([url, methods]) =>
    Object.entries(methods).map(([method, { parameters = [], requestBody, security }]) => {
      const part = (where) => {
        const own = parameters.filter((parameter) => parameter.in === where);
        const properties = Object.fromEntries(own.map(({ name, schema }) => [name, schema]));
        return { properties, required: own.filter(({ required }) => required).map(({ name }) => name) };
      };
      const body = requestBody?.content['application/json']?.schema;
      const properties = { path: part('path'), query: part('query'), ...(body && { body }) };
      const path = url.replace('/api/v1/', '');
      const schema = { properties, required: Object.keys(properties) };
      return { name: `${method.toUpperCase()} ${path}`, method, path, schema, isOpen: security?.length === 0 };
    }),
  );
}

/** Of a union, only the first kind is tried: others would name servers that the test did not start. */
const plain = (schema) => (schema.anyOf ?? schema.oneOf ?? [schema])[0];

/** Every field of a request, at any depth, with the keys that lead to it. */
export function fieldsOf(schema, keys = []) {
  const { properties = {}, items, pattern } = plain(schema);
  const inner = [...Object.entries(properties), ...(items ? [[0, items]] : [])];
  const isId = inner.length === 0 && (pattern === ID_PATTERN || /^id$|Id$/.test(keys.at(-1)));
  return [{ keys, isId }, ...inner.flatMap(([key, field]) => fieldsOf(field, [...keys, key]))].filter(
    (field) => field.keys.length > 0,
  );
}

function blank(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'boolean') return true;
  if (schema.type === 'number' || schema.type === 'integer') return Math.max(1, schema.minimum ?? 1);
  return 'something';
}

/** The least request that holds the field at `target`. `chosen(keys)` can give the value of any field. */
export function sampleOf(union, target, chosen, keys = []) {
  const schema = plain(union);
  const value = chosen(keys);
  if (value !== undefined) return value;
  if (schema.items) return [sampleOf(schema.items, target, chosen, [...keys, 0])];
  if (!schema.properties) return blank(schema);
  const isNeeded = (key) =>
    schema.required?.includes(key) ||
    [...keys, key].every((step, depth) => step === target[depth]) ||
    (['lat', 'lon', 'name'].includes(key) && schema.properties.lat);
  return Object.fromEntries(
    Object.entries(schema.properties)
      .filter(([key]) => isNeeded(key))
      .map(([key, field]) => [key, sampleOf(field, target, chosen, [...keys, key])]),
  );
}

export function send(app, token, route, { path = {}, query = {}, body }) {
  const text = (value) => (typeof value === 'string' ? value.toWellFormed() : JSON.stringify(value));
  const url = route.path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(text(path[name] ?? 'nothing')));
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, text(value)]));
  return app.inject({
    method: route.method,
    url: `/api/v1/${url}?${search}`,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    payload: JSON.stringify(body),
  });
}
