import type { ReactNode } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import { ErrorText } from '../controls/callout.tsx';
import { Toggle } from '../controls/choices.tsx';
import { onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { useSettings, writeSetting } from '../state/settings.ts';
import { useUnsaved, whileSaving } from './unsaved.ts';

interface Described {
  label: string;
  hint: string;
}

interface Setting extends Described {
  path: string[];
  /** Only the user's settings can set this, and a project's value is ignored. */
  usersOnly?: boolean;
}

const valueAt = (settings: unknown, path: string[]): unknown =>
  path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], settings);

interface SettingRowProps extends Described {
  /** With a path, the row says when the project's settings override the user's value. */
  path?: string[];
  problem?: string;
  children: ReactNode;
}

export function SettingRow({ label, hint, path, problem, children }: SettingRowProps) {
  const projects = useSettings(({ settings, inForce }) =>
    path && valueAt(inForce, path) !== valueAt(settings, path) ? valueAt(inForce, path) : undefined,
  );
  return (
    <div className="setting row">
      <div className="grow">
        <b>{label}</b>
        <p className="dim">{hint}</p>
        {projects !== undefined && (
          <p className="asking">
            In this project its own setting wins:{' '}
            {typeof projects === 'boolean' ? (projects ? 'on' : 'off') : String(projects)}.
          </p>
        )}
        <ErrorText text={problem} />
      </div>
      {children}
    </div>
  );
}

export function SwitchSetting({ path, byDefault, usersOnly, ...described }: Setting & { byDefault: boolean }) {
  const on = useSettings(({ settings }) => Boolean(valueAt(settings, path) ?? byDefault));
  return (
    <SettingRow {...described} path={usersOnly ? undefined : path}>
      <Toggle label={described.label} on={on} onChange={(on) => attempt(writeSetting(path, on))} />
    </SettingRow>
  );
}

interface TextSettingProps extends Setting {
  placeholder: string;
  numeric?: boolean;
}

/** Parses a number, allowing commas between thousands. Text that is not a number is returned unchanged. */
function numberIn(text: string): number | string {
  const number = Number(/^[1-9]\d{0,2}(,\d{3})+$/.test(text) ? text.replaceAll(',', '') : text);
  return Number.isFinite(number) ? number : text;
}

/** It saves on Enter and on blur. An empty box removes the setting, and a refused value stays to be corrected. */
export function TextSetting({ path, placeholder, numeric, usersOnly, ...described }: TextSettingProps) {
  const value = useSettings(({ settings }) => String(valueAt(settings, path) ?? ''));
  const section = useSettings((state) => state.section);
  const { text: edited, problem, type, forget, refuse } = useUnsaved({ name: described.label, section });
  const save = () => {
    const text = edited?.trim();
    if (text === undefined) return;
    const written = writeSetting(path, text === '' ? undefined : numeric ? numberIn(text) : text);
    whileSaving(written.then(forget, (error) => refuse(describeProblem(error).message)));
  };
  return (
    <SettingRow {...described} path={usersOnly ? undefined : path} problem={problem}>
      <input
        className={numeric ? 'field short' : 'field'}
        aria-label={described.label}
        aria-invalid={problem !== undefined}
        placeholder={placeholder}
        value={edited ?? value}
        onChange={(event) => type(event.target.value, value)}
        onBlur={save}
        onKeyDown={onChords({ Enter: save })}
      />
    </SettingRow>
  );
}
