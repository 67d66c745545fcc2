// What `run` and `tasks` make sure of before they set a model to work.
import type { Client } from '../engine/client.ts';
import { findProvider } from '../models/providers.ts';
import type { LaunchOptions } from '../platform/launch-options.ts';
import type { SessionConfig } from '../protocol/events/events.ts';
import { providerOf } from '../protocol/events/models.ts';
import { Problem } from '../protocol/problem.ts';

export async function expectUsableSettings(client: Client, options: LaunchOptions): Promise<void> {
  const { problem } = await client.call('settings.read', {});
  if (problem) throw new Problem(problem.code, problem.message);
  if (options.model) findProvider(providerOf(options.model));
}

export async function newConfig(client: Client): Promise<SessionConfig> {
  const config = await client.call('project.config', {});
  if (config.model) return config;
  throw new Problem('usage', 'No model is chosen. Pass --model PROVIDER/ID, or set a key such as ANTHROPIC_API_KEY.');
}
