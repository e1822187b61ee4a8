// Writes the types of every route, from the API as it is now. They are not committed, so they cannot go stale.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import openapiTypes, { astToString } from 'openapi-typescript';

const inCommand = { cwd: new URL('../../packages/cli', import.meta.url), encoding: 'utf8', maxBuffer: 2 ** 26 };
execFileSync(process.execPath, ['build.js'], inCommand);
const document = execFileSync(process.execPath, ['bin/sojourn.js', 'openapi'], inCommand);
// The client widens a reply's tuples to arrays, which would then not fit the named schemas.
const withoutTuples = (_, value) =>
  value?.prefixItems ? { type: 'array', items: { anyOf: value.prefixItems } } : value;
const types = await openapiTypes(JSON.parse(document, withoutTuples), { defaultNonNullable: false });
writeFileSync(new URL('src/api/schema.d.ts', import.meta.url), astToString(types));
