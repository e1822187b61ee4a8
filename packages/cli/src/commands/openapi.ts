import { Command } from 'commander';

export const command = new Command('openapi').description("print the API's OpenAPI document").action(async () => {
  const { openApiDocument } = await import('@sojourn/api/document');
  process.stdout.write(`${JSON.stringify(await openApiDocument(), null, 2)}\n`);
});
