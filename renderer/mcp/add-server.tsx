import type { FormEvent } from 'react';
import { create } from 'zustand';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';

const focus = (input: HTMLInputElement | null) => input?.focus();

const blank = { name: '', target: '', headers: '' };

/** The form's text survives closing Settings. It is never stored on disk, since a header may be a token. */
export const useServerDraft = create<typeof blank | undefined>(() => undefined);
export const beginServer = (): void => useServerDraft.setState(blank, true);
const onDone = () => useServerDraft.setState(undefined, true);

export function AddServer() {
  const { name, target, headers } = useServerDraft() ?? blank;
  const edit = useServerDraft.setState;
  const { problem, run } = useAction();
  const isUrl = /^\s*https?:/i.test(target);
  const add = (event: FormEvent) => {
    event.preventDefault();
    run(() => call('mcp.add', { name, target, headers }).then(onDone));
  };
  return (
    <form className="mcp-add" aria-label="Add an MCP server" onSubmit={add}>
      <label>
        Name
        <input ref={focus} className="field" value={name} onChange={(event) => edit({ name: event.target.value })} />
      </label>
      <label>
        Command or URL
        <input
          className="field mono"
          placeholder="npx -y some-server, or https://…/mcp"
          value={target}
          onChange={(event) => edit({ target: event.target.value })}
        />
      </label>
      {isUrl && (
        <label className="mcp-wide">
          Headers
          <textarea
            className="field mono"
            rows={2}
            placeholder="Name: value, one a line. Leave empty to sign in through the browser."
            value={headers}
            onChange={(event) => edit({ headers: event.target.value })}
          />
        </label>
      )}
      {problem && <Callout level="error" text={problem.message} />}
      <div className="row mcp-wide">
        <small className="dim grow">
          {isUrl ? 'It is' : 'It runs outside the sandbox, and is'} on in all your projects. Write{' '}
          <code>
            {'$'}
            {'{NAME}'}
          </code>{' '}
          for a variable.
        </small>
        <Button onClick={onDone}>Cancel</Button>
        <Button primary type="submit">
          Add
        </Button>
      </div>
    </form>
  );
}
