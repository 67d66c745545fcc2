// What the user has switched off. It is kept in Sightline's data folder, so the files themselves are never touched.
import path from 'node:path';
import { z } from 'zod';
import { editJsonFile, readJsonFile } from '../platform/json-file.ts';

const schema = z.object({ off: z.array(z.string()).default([]) });
const fileIn = (home: string) => path.join(home, 'extensions.json');

export const switchedOff = (home: string): string[] => readJsonFile(fileIn(home), schema)?.off ?? [];

export function setSwitch(home: string, id: string, on: boolean): void {
  const others = switchedOff(home).filter((other) => other !== id);
  editJsonFile(fileIn(home), schema, ['off'], on ? others : [...others, id]);
}
