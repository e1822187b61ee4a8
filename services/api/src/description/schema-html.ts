import { escapedHtml } from '@sojourn/runtime/html';
import { nameOfReference, type Schema } from './openapi.ts';

/** The words before and after each keyword's value. */
const LIMITS = {
  minimum: ['at least', ''],
  exclusiveMinimum: ['above', ''],
  maximum: ['at most', ''],
  maxLength: ['up to', ' characters'],
  maxItems: ['up to', ' items'],
  default: ['default', ''],
};

/** Descriptions are plain text, with code between backticks. */
export function prose(text = ''): string {
  return escapedHtml(text).replace(/`([^`]+)`/g, '<code>$1</code>');
}

const schemasIn = (value: unknown): Schema[] =>
  [value].flat().filter((each) => each && typeof each === 'object') as Schema[];
const choicesOf = (schema: Schema): Schema[] => schemasIn(schema.anyOf ?? schema.oneOf);
const itemsOf = (schema: Schema): Schema[] => schemasIn(schema.prefixItems ?? schema.items);

function typeOf(schema: Schema): string {
  if (schema.$ref) {
    const name = escapedHtml(nameOfReference(schema.$ref));
    return `<a href="#schema-${name}">${name}</a>`;
  }
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return values.map((value) => `<code>${escapedHtml(JSON.stringify(value))}</code>`).join(' or ');
  const [choices, items, others] = [choicesOf(schema), itemsOf(schema), schemasIn(schema.additionalProperties)];
  if (choices.length > 0) return [...new Set(choices.map(typeOf))].join(' or ');
  if (schema.allOf) return schema.allOf.map(typeOf).join(' and ');
  if (items.length > 0) return `[${items.map(typeOf).join(', ')}${schema.prefixItems ? '' : ', …'}]`;
  if (others[0] && !schema.properties) return `map of ${typeOf(others[0])}`;
  return escapedHtml(schema.format ?? [schema.type ?? 'any'].flat().join(' or '));
}

function limitsOf(schema: Schema): string[] {
  return Object.entries(LIMITS)
    .filter(([key]) => key in schema && Math.abs(Number(schema[key])) !== Number.MAX_SAFE_INTEGER)
    .map(([key, [before, after]]) => `${before} ${escapedHtml(JSON.stringify(schema[key]))}${after}`);
}

/** The fields of an object, or of each object that a list, map or union holds. */
function fieldsOf(schema: Schema): string {
  const fields = Object.entries((schema.properties ?? {}) as Record<string, Schema>);
  if (fields.length > 0)
    return `<ul>${fields.map(([name, field]) => fieldHtml(name, field, schema.required?.includes(name))).join('')}</ul>`;
  const inner = [...choicesOf(schema), ...itemsOf(schema), ...schemasIn(schema.additionalProperties)];
  return inner.map(fieldsOf).filter(Boolean).join('<p class="quiet">or</p>');
}

export function schemaHtml(schema: Schema, notes: string[] = []): string {
  const facts = [typeOf(schema), ...notes, ...limitsOf(schema)].join(' · ');
  const description = schema.description ?? choicesOf(schema).find((choice) => choice.description)?.description;
  return `<span class="quiet">${facts}</span>${description ? `<p>${prose(description)}</p>` : ''}${fieldsOf(schema)}`;
}

export function fieldHtml(name: string, schema: Schema, isRequired = false, notes: string[] = []): string {
  return `<li><code><b>${escapedHtml(name)}</b></code> ${schemaHtml(schema, isRequired ? notes : [...notes, 'optional'])}`;
}
