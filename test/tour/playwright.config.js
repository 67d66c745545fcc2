import { defineConfig } from '@playwright/test';
import window from '../../playwright.config.js';

// One at a time, since a window that has lost the focus to another draws no focus ring.
export default defineConfig({ ...window, testDir: '.', workers: 1, timeout: 600_000, use: { actionTimeout: 20_000 } });
