import { shortcut } from '../controls/keys.ts';
import { Logo } from '../controls/logo.tsx';
import { FirstRun } from '../first-run/first-run.tsx';
import { useProject } from '../state/project.ts';
import { useConfig } from '../state/session-actions.ts';

const keys = [
  ['Enter', 'sends, or queues while the agent works'],
  [shortcut('S'), 'interjects at its next step'],
  ['Esc', 'stops it'],
];

/** What a session shows before its first message. */
export function Opening() {
  const name = useProject((state) => state.project?.name);
  const { model } = useConfig();
  return (
    <div className={model ? 'opening' : 'opening connecting'}>
      <Logo />
      <h2>{model ? `What shall we do in ${name}?` : 'First, connect a model'}</h2>
      {model ? (
        <dl className="dim">
          {keys.map(([key, meaning]) => (
            <div key={key}>
              <dt>
                <kbd>{key}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      ) : (
        <FirstRun />
      )}
    </div>
  );
}
