import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withPlatform } from '@sojourn/operations';
import { buildApp } from './app.ts';
import { describeApi } from './description/document.ts';

/** Routes are built on a platform, so this makes an empty one, and reads no setting or data of the operator's. */
export async function openApiDocument(): Promise<object> {
  const folder = await mkdtemp(join(tmpdir(), 'sojourn-openapi-'));
  try {
    return await withPlatform({ SOJOURN_DATA_DIR: folder, SOJOURN_LOG_LEVEL: 'silent' }, async (platform) => {
      const app = await buildApp(platform);
      const document = describeApi(app, platform.config.publicUrl);
      await app.close();
      return document;
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
