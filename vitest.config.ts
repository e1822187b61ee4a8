import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,services}/*/{src,test}/**/*.test.ts', 'test/**/*.test.ts'],
    globalSetup: 'infra/test-servers/global-setup.ts',
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
