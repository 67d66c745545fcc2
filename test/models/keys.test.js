import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Keys } from '../../src/models/keys.ts';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

describe.runIf(process.platform === 'linux')('with no keyring', () => {
  beforeEach(() => void vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', `unix:path=${scratchFolder()}/no-bus`));

  test('a key goes to a file that only the user can read, and can be removed', async () => {
    const home = path.join(scratchFolder(), 'new-home');
    expect(await new Keys(home).save('openai', ' dummy-one\n')).toBe('file');
    await new Keys(home).save('kimi', 'dummy-two');
    expect(fs.statSync(path.join(home, 'keys.json')).mode & 0o777).toBe(0o600);
    expect(await new Keys(home).get('openai')).toEqual({ key: 'dummy-one', source: 'file' });
    await new Keys(home).remove('openai');
    expect(await new Keys(home).get('openai')).toBeUndefined();
    expect((await new Keys(home).get('kimi')).key).toBe('dummy-two');
  });

  test('the environment comes first, and an empty variable does not count', async () => {
    const keys = new Keys(scratchFolder({ 'keys.json': '{"kimi": "dummy-filed"}' }));
    vi.stubEnv('MOONSHOT_API_KEY', '');
    expect((await keys.get('kimi')).source).toBe('file');
    vi.stubEnv('KIMI_API_KEY', 'dummy-variable\r');
    expect(await keys.get('kimi')).toEqual({ key: 'dummy-variable', source: 'environment' });
  });

  test('a key that no header could carry is refused without being quoted', async () => {
    const refusal = await new Keys(scratchFolder()).save('openai', 'dummy…key').catch((error) => error);
    expect(refusal.code).toBe('model.key');
    expect(refusal.message).not.toContain('dummy');
  });

  test('a broken file is named, and not overwritten', async () => {
    const home = scratchFolder({ 'keys.json': '{"kimi": "dummy' });
    await expect(new Keys(home).save('openai', 'dummy')).rejects.toThrow('keys.json, line 1');
    expect(fs.readFileSync(path.join(home, 'keys.json'), 'utf8')).toBe('{"kimi": "dummy');
  });
});

test('a keyring takes the place of the file, and keeps each home apart', async () => {
  const entries = new Map();
  vi.doMock('@napi-rs/keyring', () => ({
    AsyncEntry: class {
      constructor(service, account) {
        this.name = `${service} ${account}`;
      }
      getPassword = async () => entries.get(this.name) ?? null;
      setPassword = async (key) => void entries.set(this.name, key);
      deletePassword = async () => entries.delete(this.name);
    },
  }));
  const home = scratchFolder({ 'keys.json': '{"openai": "dummy-old"}' });
  expect(await new Keys(home).save('openai', 'dummy-new')).toBe('keyring');
  expect(fs.readFileSync(path.join(home, 'keys.json'), 'utf8')).not.toContain('dummy');
  expect(await new Keys(home).get('openai')).toEqual({ key: 'dummy-new', source: 'keyring' });
  expect(await new Keys(scratchFolder()).get('openai')).toBeUndefined();
  await new Keys(home).remove('openai');
  expect(entries.size).toBe(0);
  vi.doUnmock('@napi-rs/keyring');
});
