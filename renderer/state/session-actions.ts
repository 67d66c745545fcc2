// Configuring the open session, sending to it and stopping it.

import { useShallow } from 'zustand/react/shallow';
import type { Delivery, SessionConfig } from '../../src/protocol/events/events.ts';
import { providerOf } from '../../src/protocol/events/models.ts';
import { useBeside } from '../beside/beside.ts';
import { createInChosenPlace } from '../worktrees/choice.ts';
import { attempt, dismissAlert } from './alert.ts';
import { addAttachments, attachmentsOf, removeAttachments } from './attachments.ts';
import { call } from './bridge.ts';
import { useDevice } from './device.ts';
import { useProject } from './project.ts';
import { showSession, useSession } from './session.ts';
import { loadSettings, useSettings, writeSetting } from './settings.ts';
import { returnUnsentText, sendAndClear, type Waiting } from './unsent-text.ts';
import { useEngineQuery } from './use-engine-query.ts';
import { draftKey, remember, useView } from './view.ts';

const historyLimit = 100;

/** The configuration of a session that is yet to be created. */
export function newSessionConfig(): SessionConfig {
  const { defaults, picked } = useProject.getState();
  return { ...defaults, ...picked };
}

function currentConfig(): SessionConfig {
  const { id, state } = useSession.getState();
  return id ? state.config : newSessionConfig();
}

export function useConfig(): SessionConfig {
  const stored = useSession(({ id, state }) => (id && state.seq > 0 ? state.config : undefined));
  const fresh = useProject(useShallow(({ defaults, picked }) => ({ ...defaults, ...picked })));
  return stored ?? fresh;
}

/** What is known of the session's model. A model that cannot be described fails the turn, which shows the problem. */
export function useModelInfo() {
  const name = useConfig().model?.name;
  const { value, problem } = useEngineQuery('model.describe', name && { name }, { keepPrevious: true });
  return problem ? undefined : value;
}

export async function configure(change: Partial<SessionConfig>): Promise<void> {
  const sessionId = useSession.getState().id;
  if (sessionId) await call('session.configure', { sessionId, config: { ...currentConfig(), ...change } });
  else useProject.setState(({ picked }) => ({ picked: { ...picked, ...change } }));
}

/** The model also becomes the default. An address from the command line is kept if the provider is the same. */
export async function chooseModel(name: string): Promise<void> {
  const before = currentConfig().model;
  const baseUrl = before && providerOf(before.name) === providerOf(name) ? before.baseUrl : undefined;
  await configure({ model: { name, baseUrl } });
  // Other projects do not have this project's gateway.
  const { providers, settings } = useSettings.getState();
  const id = providerOf(name);
  if (providers.some((each) => each.id === id && each.gateway) && !settings.providers?.[id]) return;
  if (useDevice.getState().offers('settings.write')) await writeSetting(['model'], name);
}

async function createSession(text: string): Promise<string> {
  await call('message.check', { config: currentConfig(), text });
  const { id, branch } = await createInChosenPlace(currentConfig(), useView.getState()[draftKey(undefined)] ?? '');
  remember(draftKey(id), useView.getState()[draftKey(undefined)]);
  remember(draftKey(undefined), undefined);
  addAttachments(id, attachmentsOf(undefined));
  removeAttachments(undefined, attachmentsOf(undefined));
  useProject.setState({ picked: {} });
  if (!branch && useDevice.getState().offers('page.adopt')) attempt(call('page.adopt', { sessionId: id }));
  const beside = useBeside.getState();
  const showing = showSession(id);
  // The user has gone nowhere, so what they were reading stays, unless the session has a worktree of its own.
  if (!branch) useBeside.setState(beside);
  await showing;
  return id;
}

/** The draft is cleared only once the engine has stored it, and what was typed meanwhile is kept. */
export async function sendDraft(text: string, delivery: Delivery): Promise<void> {
  const sessionId = useSession.getState().id ?? (await createSession(text));
  const attachments = attachmentsOf(sessionId);
  await call('session.send', { sessionId, text, delivery, ...(attachments.length > 0 && { attachments }) });
  removeAttachments(sessionId, attachments);
  // The message was accepted, so an alert about an earlier attempt is out of date.
  dismissAlert();
  if (useSettings.getState().problem) attempt(loadSettings());
  const { history = [], [draftKey(sessionId)]: draft } = useView.getState();
  if (draft?.startsWith(text)) remember(draftKey(sessionId), draft.slice(text.length) || undefined);
  if (text.trim()) remember('history', [...history.filter((earlier) => earlier !== text), text].slice(-historyLimit));
}

/** Sends text typed into an approval or a queued message. If that has gone, the text moves to the composer. */
export async function sendTyped(waiting: Waiting, sent: string | undefined, send: () => Promise<void>): Promise<void> {
  await sendAndClear(waiting, sent, send).finally(() => {
    const { id, loading, state } = useSession.getState();
    if (id === waiting.sessionId && !loading) returnUnsentText(id, state);
  });
}

export function interrupt(): void {
  const { id, state } = useSession.getState();
  if (!id || !state.turn) return;
  const answered = () => useSession.getState().id === id && useSession.setState({ stopping: false });
  useSession.setState({ stopping: true });
  attempt(call('session.interrupt', { sessionId: id }).finally(answered));
}

export function continueTurn(): void {
  const sessionId = useSession.getState().id;
  if (sessionId) attempt(call('session.continue', { sessionId }));
}
