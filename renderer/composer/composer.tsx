import './composer.css';
import { CornerDownLeft } from 'lucide-react';
import { type KeyboardEvent, memo, useEffect, useRef, useState } from 'react';
import type { Delivery } from '../../src/protocol/events/events.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { chordOf, isTouch, onChords, shortcut } from '../controls/keys.ts';
import { HeldCard } from '../held-files/held-card.tsx';
import { useIssueAttaching } from '../issues/use-issues.tsx';
import { TrustBanner } from '../permissions/trust.tsx';
import { attempt } from '../state/alert.ts';
import { useAttachments } from '../state/attachments.ts';
import { useLink } from '../state/link.ts';
import { useSession } from '../state/session.ts';
import { sendDraft, useConfig } from '../state/session-actions.ts';
import { openSettings } from '../state/settings.ts';
import { draftKey, remember, useDraft, useView } from '../state/view.ts';
import { PlacePicker } from '../worktrees/worktree-bar.tsx';
import { AttachButton, AttachmentList } from './attachment-list.tsx';
import { composerId, focusComposer } from './focus.ts';
import { ModelPicker } from './model-picker.tsx';
import { EffortPicker, ModePicker } from './pickers.tsx';
import { commandIn, mistypedCommand, useSlashCommands } from './slash-commands.ts';
import { useAttaching } from './use-attaching.ts';
import { useSuggestions } from './use-suggestions.tsx';

/** Up and Down walk through sent messages, but only from an empty box or an unchanged one, so no draft is lost. */
function useHistory(draft: string, setDraft: (text: string) => void) {
  const history = useView((view) => view.history) ?? [];
  return (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    const position = draft ? history.indexOf(draft) : history.length;
    if (position < 0) return;
    const chord = chordOf(event);
    const { selectionStart, selectionEnd } = event.currentTarget;
    const back = chord === 'ArrowUp' && position > 0 && !draft.slice(0, selectionStart).includes('\n');
    const forward = chord === 'ArrowDown' && draft && !draft.slice(selectionEnd).includes('\n');
    if (!back && !forward) return;
    event.preventDefault();
    setDraft(history[position + (back ? -1 : 1)] ?? '');
  };
}

/** Adds text to the end of the draft of the open session, and moves the keyboard there. */
export function putInComposer(text: string): void {
  const key = draftKey(useSession.getState().id);
  const draft = useView.getState()[key] ?? '';
  remember(key, /\S$/.test(draft) ? `${draft} ${text}` : draft + text);
  focusComposer();
}

/** The pickers are memoised so that typing does not draw them again. */
const Pickers = memo(() => (
  <>
    <ModePicker />
    <ModelPicker />
    <EffortPicker />
    <PlacePicker />
  </>
));

/** The checks before sending that the user has chosen to pass over. */
interface Waived {
  asText?: boolean;
  withoutIssues?: boolean;
}

export function Composer() {
  const sessionId = useSession((session) => session.id);
  const loading = useSession((session) => session.loading);
  const running = useSession((session) => session.state.turn !== undefined);
  const { model } = useConfig();
  const [draft, setDraft] = useDraft(sessionId);
  const recall = useHistory(draft, setDraft);
  const issues = useIssueAttaching(sessionId);
  const commands = useSlashCommands(draft);
  const suggestions = useSuggestions(draft, setDraft, commands, { sessionId, attach: issues.attach });
  const attaching = useAttaching(sessionId);
  const [triedWithoutModel, setTriedWithoutModel] = useState(false);
  const [typo, setTypo] = useState<{ draft: string; delivery: Delivery; typed: string; meant: string }>();
  const sending = useRef(false);
  const [isUnderWay, setUnderWay] = useState(false);
  const waits = useLink(({ status }) => isUnderWay && status !== undefined && status.state !== 'up');
  const attached = useAttachments(sessionId).length > 0;
  const unready = !(draft.trim() || attached) || attaching.pending > 0 || waits;

  useEffect(() => {
    if (!sessionId || loading) focusComposer();
  }, [sessionId, loading]);
  useEffect(focusComposer, []);

  const checkAndSend = async (delivery: Delivery, { asText, withoutIssues }: Waived) => {
    const mistyped = !asText && (await mistypedCommand(draft));
    if (mistyped) return setTypo({ draft, delivery, ...mistyped });
    if (!withoutIssues && !(await issues.attachNamed(draft, delivery))) return;
    // The user may have opened another session while the commands or the issues were being read.
    if (useSession.getState().id !== sessionId) return;
    await sendDraft(draft, delivery);
    issues.reset();
  };
  const send = (delivery: Delivery, waived: Waived = {}) => {
    if (unready || sending.current) return;
    suggestions.close();
    const command = commandIn(draft, commands);
    if (command) {
      setDraft('');
      const key = draftKey(sessionId);
      const giveBack = (error: unknown) => {
        remember(key, [draft, useView.getState()[key]].filter(Boolean).join('\n\n'));
        throw error;
      };
      return attempt(command().catch(giveBack));
    }
    setTriedWithoutModel(!model);
    if (!model) return;
    sending.current = true;
    setUnderWay(true);
    setTypo(undefined);
    attempt(
      checkAndSend(delivery, waived).finally(() => {
        sending.current = false;
        setUnderWay(false);
      }),
    );
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    // An Enter that is still down from answering an approval must not send the draft.
    if (event.repeat && chordOf(event) === 'Enter') return event.preventDefault();
    suggestions.onKeyDown(event);
    if (event.defaultPrevented) return;
    // A keyboard on the screen has no Shift+Enter, so its Enter makes the new line.
    if (isTouch() && chordOf(event) === 'Enter') return;
    recall(event);
    onChords({ Enter: () => send('queue'), 'Mod+s': () => send(running ? 'interject' : 'queue') })(event);
  };

  return (
    <>
      <HeldCard />
      <TrustBanner />
      {attaching.problems.length > 0 && (
        <Callout level="error" text={attaching.problems.join('\n')}>
          <Button onClick={attaching.dismiss}>Dismiss</Button>
        </Callout>
      )}
      {triedWithoutModel && !model && (
        <Callout level="warning" text="Sightline needs a model before it can start. Your message stays here meanwhile.">
          <Button onClick={() => openSettings()}>Open Settings</Button>
        </Callout>
      )}
      {typo?.draft === draft && (
        <Callout level="warning" text={`There is no command /${typo.typed}. Did you mean /${typo.meant}?`}>
          <Button
            onClick={() => {
              setDraft(draft.replace(/\/\S+/, () => `/${typo.meant}`));
              focusComposer();
            }}
          >
            Change to /{typo.meant}
          </Button>
          <Button onClick={() => send(typo.delivery, { asText: true })}>Send as text</Button>
        </Callout>
      )}
      {issues.notice((delivery) => send(delivery, { asText: true, withoutIssues: true }))}
      <div className={attaching.dragging ? 'composer dropping' : 'composer'}>
        {suggestions.list}
        <AttachmentList
          sessionId={sessionId}
          pending={{ files: attaching.pending, issues: issues.pending }}
          onRemove={issues.decline}
        />
        <textarea
          id={composerId}
          className="bare-field"
          aria-label="Message"
          placeholder={running ? 'Queue a follow-up, or interject to steer' : 'Message, @file, #issue or /command'}
          value={draft}
          {...suggestions.boxProps}
          onPaste={attaching.onPaste}
          onKeyDown={onKeyDown}
        />
        <div className="composer-bar">
          <div className="row composer-pickers">
            <AttachButton onPick={attaching.attach} />
            <Pickers />
          </div>
          <div className="row">
            {running && (
              <Button disabled={unready} title="The model reads it at its next step" onClick={() => send('interject')}>
                Interject <kbd aria-hidden>{shortcut('S')}</kbd>
              </Button>
            )}
            <Button primary={!running} disabled={unready} onClick={() => send('queue')}>
              {waits ? 'Waiting to send' : running ? 'Queue' : 'Send'} <CornerDownLeft />
            </Button>
          </div>
        </div>
      </div>
    </>
  );
}
