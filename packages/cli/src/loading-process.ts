// The API starts this to load an uploaded file of venues, which is its standard input.
import { withPlatform } from '@sojourn/operations';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { failLoad } from '@sojourn/venues';
import { loadingSettings, runLoad } from '@sojourn/venues/load';

const { load, credit, encoding } = JSON.parse(process.argv[2] as string);

await withPlatform(loadingSettings(process.env), async (platform) => {
  await runLoad(platform, load, { fd: 0, credit, encoding, asFields: true }).catch(async (error) => {
    const isExplained = error instanceof InputError || error instanceof UnavailableError;
    if (!isExplained) platform.log.error({ err: error }, 'A load of venues failed');
    const problem = isExplained ? error.message : 'Something went wrong in Sojourn, and is in its log.';
    await failLoad(platform.store, load.id, problem);
  });
});
