import { z } from 'zod';

// The parts of OpenAPI 3.1 that Sojourn uses.

export type Schema = z.core.JSONSchema.JSONSchema;
export type Content = Record<string, { schema: Schema }>;

/** Any one entry is enough. Each names a scheme, with the role or scope that the credential must have. */
export type Security = Record<string, string[]>[];

export interface Parameter {
  name: string;
  in: 'path' | 'query' | 'header';
  required?: boolean;
  description?: string;
  schema: Schema;
}

export interface Reply {
  description: string;
  headers?: Record<string, { description: string; schema: Schema }>;
  content?: Content;
}

export interface Operation {
  operationId?: string;
  summary?: string;
  description?: string;
  tags?: string[];
  security: Security;
  parameters?: Parameter[];
  requestBody?: { required?: boolean; description?: string; content: Content };
  responses: Record<string, Reply | { $ref: string }>;
}

/** By path or by the type of event, and then by method. */
export type Operations = Record<string, Record<string, Operation>>;

export interface ApiDocument {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  paths: Operations;
  webhooks: Operations;
  components: {
    schemas: Record<string, Schema>;
    responses: Record<string, Reply>;
    securitySchemes: Record<string, { description: string }>;
  };
}

/** A schema with an `id` becomes a reference to its component. Any other must hold none that has an `id`. */
export function schemaOf(schema: z.ZodType, io: 'input' | 'output' = 'output'): Schema {
  const id = schema.meta()?.id;
  if (id) return { $ref: `#/components/schemas/${id}${io === 'input' ? 'Input' : ''}` };
  const { $schema: _, ...plain } = z.toJSONSchema(schema, { io });
  return plain;
}

export function json(schema: Schema): Content {
  return { 'application/json': { schema } };
}

/** Each field of an object as a parameter. */
export function parametersOf(fields: z.ZodObject, where: Parameter['in']): Parameter[] {
  const { properties = {}, required = [] } = schemaOf(fields, 'input');
  return Object.entries(properties as Record<string, Schema>).map(([name, { description, ...schema }]) => ({
    name,
    in: where,
    required: required.includes(name),
    description,
    schema,
  }));
}

export function nameOfReference(reference: string): string {
  return reference.slice(reference.lastIndexOf('/') + 1);
}
