// Generates the types of every route from the built command, and compiles the client. Types are not committed, so they
// cannot go stale.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import openapiTypes, { astToString } from 'openapi-typescript';
import ts from 'typescript';

const asText = { encoding: 'utf8', maxBuffer: 2 ** 26 };
const document = execFileSync(process.execPath, ['../cli/bin/sojourn.js', 'openapi'], asText);
// openapi-fetch widens a reply's tuples to arrays, which would then not fit the named schemas.
const withoutTuples = (_, value) =>
  value?.prefixItems ? { type: 'array', items: { anyOf: value.prefixItems } } : value;
const types = await openapiTypes(JSON.parse(document, withoutTuples), {
  defaultNonNullable: false,
  transform: ({ format }) => (format === 'binary' ? ts.factory.createTypeReferenceNode('Blob') : undefined),
});
writeFileSync('src/schema.ts', astToString(types));

rmSync('dist', { recursive: true, force: true });
// The root's compiler is the fast one. This workspace has an older one, whose API the generator needs.
execFileSync(process.execPath, ['../../node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
