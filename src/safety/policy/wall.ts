// What no mode and no rule lets through. The sandbox masks the same files, for uses that a command's text hides.
import fs from 'node:fs';
import { isInside, resolvePath } from '../../platform/paths.ts';
import { isEnvName } from '../secrets/fixtures.ts';
import { printsGhToken } from '../secrets/forge-tokens.ts';
import { redactionMarker } from '../secrets/redact.ts';
import { isSecretPath } from '../secrets/secret-files.ts';
import type { FileUse } from '../shell/analyse.ts';
import type { Call } from './call.ts';
import { shownPath } from './temporary.ts';
import { deny, type Verdict } from './verdicts.ts';

const masks = ({ sandboxed, inContainer }: Call) => sandboxed && !inContainer;

function carriesMarker({ action, parts }: Call): boolean {
  if (action.type === 'shell')
    return action.command.includes(redactionMarker) && !parts.every(({ readOnly }) => readOnly);
  if (action.type === 'browser') return action.subject.includes(redactionMarker);
  if (action.type === 'input') return action.text.includes(redactionMarker);
  return action.type === 'mcp' && !action.readOnly && JSON.stringify(action.args).includes(redactionMarker);
}

/** Whether the command writes a `.env` before reading it. Git does not count, since it could restore a real secret. */
function isWrittenFirst(use: FileUse, call: Call): boolean {
  const fileUses = call.parts
    .filter(({ spellings }) => !spellings.some(([name]) => name === 'git'))
    .flatMap((part) => part.fileUses);
  const earlier = fileUses.slice(0, Math.max(0, fileUses.indexOf(use)));
  return (
    masks(call) && isEnvName(use.path) && earlier.some(({ path, access }) => access === 'write' && path === use.path)
  );
}

export function wall(call: Call): Verdict | undefined {
  const { action, root, home, rights } = call;
  if (carriesMarker(call)) return deny('holds a hidden secret', 'marker', { marker: redactionMarker });
  if (call.parts.some(({ spellings }) => spellings.some(printsGhToken))) return deny("gh's token", 'forge-token');

  const isOwn = (file: string) => isInside(resolvePath('/', home), file) && !isInside(root, file);
  const reaches = (use: FileUse) => {
    const { path, access, swept, shadowed } = use;
    if (shadowed && !fs.existsSync(path)) return false;
    // `grep x *` should not fail over one key file, when the sandbox masks that file anyway.
    if ((swept && masks(call)) || !isSecretPath(path, home)) return false;
    if (isOwn(path)) return true;
    // A new .env holds only what the model put there.
    return !rights.secrets && (fs.existsSync(path) || (access === 'read' && !isWrittenFirst(use, call)));
  };
  const secret = call.fileUses.find(reaches);
  if (!secret) return undefined;
  const values = { path: shownPath(secret.path, call) };
  if (isOwn(secret.path)) return deny("Sightline's own data", 'own-data', values);
  return deny('secret file', action.type === 'shell' ? 'secret-in-command' : 'secret', values);
}
