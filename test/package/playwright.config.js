import { defineConfig } from '@playwright/test';
import windowTests from '../../playwright.config.js';

export default defineConfig(windowTests, {
  testDir: '.',
  outputDir: '../../test-results',
  timeout: 900_000,
  expect: { timeout: 60_000 },
});
