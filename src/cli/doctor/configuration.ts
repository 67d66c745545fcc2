// Checks of what the user has set up.

import fs from 'node:fs';
import { newSessionConfig } from '../../features/sessions/session-config.ts';
import { listModels } from '../../models/complete.ts';
import type { Keys } from '../../models/keys.ts';
import { modelFile } from '../../models/local/offers.ts';
import { providers } from '../../models/providers.ts';
import { resolveTarget } from '../../models/target.ts';
import type { LaunchOptions } from '../../platform/launch-options.ts';
import type { Settings } from '../../protocol/settings.ts';
import { Permissions } from '../../settings/permissions.ts';
import { UserSettings } from '../../settings/user-settings.ts';
import { settingWarnings } from '../../settings/warnings.ts';
import { broken, type Finding, note, ok } from './finding.ts';

export interface Configuration {
  home: string;
  root: string;
  keys: Keys;
  options: LaunchOptions;
}

const modelsShown = 5;

/** The settings as a turn would have them. It throws whatever would stop one. */
function readSettings({ home, root, options }: Configuration): Settings {
  const own = new UserSettings(home).read();
  const permissions = new Permissions({ root, home });
  if (options.trust) permissions.trustForThisRun();
  permissions.rules(own);
  return { ...own, ...permissions.projectSettings(own) };
}

export function checkSettings(configuration: Configuration): Finding {
  readSettings(configuration);
  const warnings = settingWarnings(configuration);
  if (warnings.length > 0) return note(warnings.join('\n'));
  const { file } = new UserSettings(configuration.home);
  return ok(`No fault in ${fs.existsSync(file) ? `${file} or ` : ''}the settings for ${configuration.root}`);
}

export async function checkKeys({ keys }: Configuration): Promise<Finding> {
  const found = await Promise.all(
    providers.map(async ({ id, label }) => {
      const source = (await keys.get(id))?.source;
      return source ? [`${label} (${source})`] : [];
    }),
  );
  const list = found.flat().join(', ');
  return list
    ? ok(list)
    : note("None. A hosted model needs one: set a variable such as ANTHROPIC_API_KEY, or use the window's Settings.");
}

/** Asks only for the server's list of models, which costs nothing. */
export async function checkModel(configuration: Configuration): Promise<Finding> {
  const { keys, options } = configuration;
  let settings: Settings;
  try {
    settings = readSettings(configuration);
  } catch {
    return note('Not checked until the settings are mended.');
  }
  const { model } = await newSessionConfig(settings, keys, options);
  if (!model) return broken('None is chosen. Choose one in the window, pass --model PROVIDER/ID, or set a key.');
  const target = resolveTarget(model, settings);
  if (target.provider.wire === 'local') return ok(`${model.name} is ${await modelFile(configuration.home, target.id)}`);
  const listed = (await listModels(target, (await keys.get(target.provider.id))?.key)).map(({ name }) => name);
  if (listed.includes(model.name)) return ok(`${model.name} is served at ${target.baseUrl}`);
  // Many servers answer to names that they do not list.
  const others = listed.slice(0, modelsShown).join(', ') + (listed.length > modelsShown ? ', …' : '');
  return note(
    `${target.baseUrl} answers, but does not list ${model.name}. Check the name. It lists ${others || 'no model'}.`,
  );
}
