import { Switch } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import { onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { writeSetting } from '../state/settings.ts';

interface Described {
  label: string;
  hint: string;
}

export function SettingRow({ label, hint, problem, children }: Described & { problem?: string; children: ReactNode }) {
  return (
    <div className="setting row">
      <div className="grow">
        <b>{label}</b>
        <p className="dim">{hint}</p>
        {problem && (
          <p className="bad" role="alert">
            {problem}
          </p>
        )}
      </div>
      {children}
    </div>
  );
}

export function SwitchSetting({ path, value, ...described }: Described & { path: string[]; value: boolean }) {
  return (
    <SettingRow {...described}>
      <Switch.Root
        className="switch"
        aria-label={described.label}
        checked={value}
        onCheckedChange={(on) => attempt(writeSetting(path, on))}
      >
        <Switch.Thumb />
      </Switch.Root>
    </SettingRow>
  );
}

interface TextSettingProps extends Described {
  path: string[];
  value: string | number | undefined;
  placeholder: string;
  numeric?: boolean;
}

/** Saved on Enter and on leaving the box. An empty box removes the setting, and a refused value stays to be mended. */
export function TextSetting({ path, value, placeholder, numeric, ...described }: TextSettingProps) {
  const [edited, setEdited] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const save = async () => {
    if (edited === undefined) return;
    const text = edited.trim();
    try {
      await writeSetting(
        path,
        text === '' ? undefined : numeric && Number.isFinite(Number(text)) ? Number(text) : text,
      );
      setEdited(undefined);
      setProblem(undefined);
    } catch (error) {
      setProblem(describeProblem(error).message);
    }
  };
  return (
    <SettingRow {...described} problem={problem}>
      <input
        className={numeric ? 'field short' : 'field'}
        aria-label={described.label}
        aria-invalid={problem !== undefined}
        placeholder={placeholder}
        value={edited ?? value ?? ''}
        onChange={(event) => setEdited(event.target.value)}
        onBlur={save}
        onKeyDown={onChords({ Enter: save })}
      />
    </SettingRow>
  );
}
