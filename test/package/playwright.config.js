import { defineConfig } from '@playwright/test';
import windowTests from '../../playwright.config.js';

export default defineConfig(windowTests, {
  testDir: '.',
  outputDir: '../../test-results',
  // Packaging the app and packing the tarball both build into dist.
  workers: 1,
  timeout: 900_000,
  expect: { timeout: 60_000 },
});
