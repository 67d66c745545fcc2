// Checks of what the user has set up.

import fs from 'node:fs';
import { listModels } from '../../models/complete.ts';
import { modelFile } from '../../models/local/offers.ts';
import { providers } from '../../models/providers.ts';
import { resolveTarget } from '../../models/target.ts';
import { broken, type Finding, note, ok } from '../../protocol/commands/doctor.ts';
import type { Settings } from '../../protocol/settings.ts';
import { Permissions } from '../../settings/permissions.ts';
import { settingWarnings } from '../../settings/warnings.ts';
import type { Caller } from '../caller.ts';
import { newSessionConfig } from '../sessions/session-config.ts';

const modelsShown = 5;

/** Returns the settings that a turn would have, and throws any fault in them that would stop a turn. */
function readSettings({ home, settings, options }: Caller, root: string): Settings {
  const own = settings.read();
  const permissions = new Permissions({ root, home });
  if (options.trust) permissions.trustForThisRun();
  permissions.rules(own);
  return { ...own, ...permissions.projectSettings(own) };
}

export function checkSettings(caller: Caller, root: string): Finding {
  readSettings(caller, root);
  const warnings = settingWarnings({ root, home: caller.home });
  if (warnings.length > 0) return note(warnings.join('\n'));
  const { file } = caller.settings;
  return ok(`No fault in ${fs.existsSync(file) ? `${file} or ` : ''}the settings for ${root}`);
}

export async function checkKeys({ keys }: Caller): Promise<Finding> {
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
export async function checkModel(caller: Caller, root: string): Promise<Finding> {
  const { home, keys, options } = caller;
  let settings: Settings;
  try {
    settings = readSettings(caller, root);
  } catch {
    return note('Not checked until the settings are mended.');
  }
  const { model } = await newSessionConfig(settings, keys, options);
  if (!model) return broken('None is chosen. Choose one in the window, pass --model PROVIDER/ID, or set a key.');
  const target = resolveTarget(model, settings);
  if (target.provider.wire === 'local') return ok(`${model.name} is ${await modelFile(home, target.id)}`);
  const listed = (await listModels(target, (await keys.get(target.provider.id))?.key)).map(({ name }) => name);
  if (listed.includes(model.name)) return ok(`${model.name} is served at ${target.baseUrl}`);
  // Many servers answer to names that they do not list.
  const others = listed.slice(0, modelsShown).join(', ') + (listed.length > modelsShown ? ', …' : '');
  return note(
    `${target.baseUrl} answers, but does not list ${model.name}. Check the name. It lists ${others || 'no model'}.`,
  );
}
