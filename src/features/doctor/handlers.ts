import type { doctorCommands } from '../../protocol/commands/doctor.ts';
import type { Handlers } from '../caller.ts';
import { checkKeys, checkModel, checkSettings } from './configuration.ts';
import { checkGit, checkSandbox, checkStorage } from './machine.ts';

const checks = {
  Storage: checkStorage,
  Git: checkGit,
  Sandbox: checkSandbox,
  Settings: checkSettings,
  Keys: checkKeys,
  Model: checkModel,
};

export const doctorHandlers: Handlers<typeof doctorCommands> = {
  'doctor.check': ({ name, root }, caller) => checks[name](caller, root),
};
