import path from 'node:path';
import { editJsonFile, readJsonFile } from '../platform/json-file.ts';
import { type Settings, settingsSchema } from '../protocol/settings.ts';

export const userSettingsFile = (home: string): string => path.join(home, 'settings.json');

/** The user's settings.json. It is read afresh each time, so a change by hand applies at once. */
export class UserSettings {
  readonly file: string;

  constructor(home: string) {
    this.file = userSettingsFile(home);
  }

  read(): Settings {
    return readJsonFile(this.file, settingsSchema) ?? {};
  }

  write(field: string[], value: unknown): void {
    editJsonFile(this.file, settingsSchema, field, value);
  }
}
