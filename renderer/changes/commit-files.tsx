// The commit form's list, with a checkbox for each file.
import { useState } from 'react';
import type { KeptFile } from '../../src/protocol/events/changes.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { ExactCode } from '../controls/exact-text.tsx';

const keyOf = ({ ids }: KeptFile) => ids.join();

/** A tick stands for a file as it was then. So one that changes or appears later is left out until it is ticked again. */
export function useTicks(files: KeptFile[]) {
  const [seen, setSeen] = useState(() => new Map(files.map((file) => [keyOf(file), !file.restaged])));
  return {
    isNew: (file: KeptFile) => !seen.has(keyOf(file)),
    isTicked: (file: KeptFile) => seen.get(keyOf(file)) === true,
    tick: (some: KeptFile[], on: boolean) =>
      setSeen(new Map([...seen, ...some.map((file) => [keyOf(file), on] as const)])),
  };
}

const groups = {
  command: 'Changed while a command ran',
  agent: 'Changed by the agent',
  shared: 'Partly yours',
  user: 'Yours',
  others: 'From other sessions or commits',
};

function groupOf({ writers = ['agent'], by }: KeptFile): keyof typeof groups {
  if (writers.includes('user')) return writers.length > 1 ? 'shared' : 'user';
  if (!writers.includes('agent')) return 'others';
  return by === 'command' ? 'command' : 'agent';
}

function noteOn({ mixed, edited, restaged }: KeptFile): string | undefined {
  if (restaged) return 'You staged another version. Where the two clash, this one replaces it.';
  if (mixed) return edited ? 'With some of your edits' : 'With your edits';
  return edited ? 'Without later edits' : undefined;
}

export function CommitFiles({ files, ticks }: { files: KeptFile[]; ticks: ReturnType<typeof useTicks> }) {
  const { isNew, isTicked, tick } = ticks;
  const grouped = Object.groupBy(files, groupOf);
  const row = (file: KeptFile) => {
    const note = noteOn(file);
    return (
      <li key={file.path}>
        <label className="row">
          <input type="checkbox" checked={isTicked(file)} onChange={({ target }) => tick([file], target.checked)} />
          <ExactCode className="grow" text={file.movedFrom ? `${file.movedFrom} → ${file.path}` : file.path} />
        </label>
        {isNew(file) && <small className="asking">Changed since you opened this form</small>}
        {note && <small className="asking">{note}</small>}
      </li>
    );
  };
  return (
    <div className="stack commit-files">
      {Object.entries(groups).map(([name, title]) => {
        const some = grouped[name as keyof typeof groups];
        if (!some) return null;
        const all = some.every(isTicked);
        return (
          <section key={name} aria-label={title}>
            <div className="row">
              <h3 className="caption flush grow">{title}</h3>
              {some.length > 1 && <LinkButton onClick={() => tick(some, !all)}>{all ? 'None' : 'All'}</LinkButton>}
            </div>
            {name === 'command' && <small className="dim">Check that none is a save of your own.</small>}
            <ul className="plain-list">{some.map(row)}</ul>
          </section>
        );
      })}
    </div>
  );
}
