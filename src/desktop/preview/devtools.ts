// Speaks the DevTools protocol to a page, and to those of its frames and workers that run in other processes.
import { EventEmitter } from 'node:events';
import type { WebContents } from 'electron';
import { ignoreFailure } from '../../platform/workers.ts';
import type { PageFault } from '../../protocol/preview.ts';
import { guardScript } from './page-scripts.ts';

/** An expected failure of an action. Its message is a clause. */
export class PageError extends Error {
  constructor(
    readonly code: PageFault['code'],
    cause = '',
  ) {
    super(cause);
  }
}

export const busyCause = 'the page does not answer, perhaps because a script never ends. Load it again';
const patienceMs = 15_000;

export interface Frame {
  id: string;
  /** The protocol's session of the frame's process. The page's own process has none. */
  target?: string;
  /** The element that holds the frame. */
  owner?: PageNode;
}

export interface PageNode {
  frame: Frame;
  backendNodeId: number;
}

interface Evaluated<Value> {
  result: { value: Value; objectId?: string };
  exceptionDetails?: { text: string };
}

export class DevTools extends EventEmitter {
  readonly #contents: WebContents;
  readonly #isHeldUp: () => boolean;
  /** By the frame's id. */
  readonly #targets = new Map<string, string>();

  /** While a navigation waits for the user, Chromium holds every command back. `isHeldUp` says when that may be so. */
  constructor(contents: WebContents, isHeldUp: () => boolean) {
    super();
    this.#contents = contents;
    this.#isHeldUp = isHeldUp;
    contents.debugger.attach();
    contents.debugger.on('message', (_event, method, details, target) =>
      this.emit(method, details, target || undefined),
    );
    this.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, targetId } }) => {
      if (type === 'iframe') this.#targets.set(targetId, sessionId);
      ignoreFailure(type === 'iframe' ? this.prepare(sessionId) : this.send('Runtime.enable', {}, sessionId));
      // Sent from inside this event, it would come before Chromium has begun to wait for it.
      setImmediate(() => ignoreFailure(this.send('Runtime.runIfWaitingForDebugger', {}, sessionId)));
    });
    this.on('Target.detachedFromTarget', ({ sessionId, targetId }) => {
      if (this.#targets.get(targetId) === sessionId) this.#targets.delete(targetId);
    });
  }

  get hasFramesElsewhere(): boolean {
    return this.#targets.size > 0;
  }

  prepare(target?: string): Promise<unknown> {
    const commands = {
      'Page.enable': {},
      'Runtime.enable': {},
      'Log.enable': {},
      'Page.setInterceptFileChooserDialog': { enabled: true },
      'Page.addScriptToEvaluateOnNewDocument': { source: guardScript, runImmediately: true },
      'Emulation.setFocusEmulationEnabled': { enabled: true },
      'Target.setAutoAttach': { autoAttach: true, waitForDebuggerOnStart: true, flatten: true },
    };
    return Promise.all(Object.entries(commands).map(([method, details]) => this.send(method, details, target)));
  }

  async send<Result>(method: string, details: object = {}, target?: string, mostMs = patienceMs): Promise<Result> {
    if (this.#contents.isDestroyed()) throw new PageError('no-page');
    const late = Promise.withResolvers<never>();
    const timer = setInterval(() => this.#isHeldUp() || late.reject(new PageError('failed', busyCause)), mostMs);
    try {
      return await Promise.race([this.#contents.debugger.sendCommand(method, details, target), late.promise]);
    } finally {
      clearInterval(timer);
    }
  }

  async topFrame(): Promise<Frame> {
    const { frameTree } = await this.send<{ frameTree: { frame: { id: string } } }>('Page.getFrameTree');
    return { id: frameTree.frame.id };
  }

  /** Returns the frame that this element holds, if it holds one. */
  async frameIn(owner: PageNode): Promise<Frame | undefined> {
    const { frameId: id } = await this.#describe(owner.frame, { backendNodeId: owner.backendNodeId });
    return id && id !== owner.frame.id ? { id, owner, target: this.#targets.get(id) ?? owner.frame.target } : undefined;
  }

  /** Calls a function with the element as `this`, in a world that the page's scripts cannot change. */
  async call<Value>(node: PageNode, script: string, ...values: unknown[]): Promise<Value> {
    const { frame, backendNodeId } = node;
    const { object } = await this.send<{ object: { objectId: string } }>(
      'DOM.resolveNode',
      { backendNodeId, executionContextId: await this.#world(frame) },
      frame.target,
    );
    try {
      const details = { ...object, functionDeclaration: script, arguments: values.map((value) => ({ value })) };
      return (await this.#run<Value>(frame, { ...details, returnByValue: true })).value;
    } finally {
      this.#release(frame, object.objectId);
    }
  }

  /** Calls a function that returns an element of the frame, or nothing. */
  async find(frame: Frame, script: string, ...values: unknown[]): Promise<PageNode | undefined> {
    const { objectId } = await this.#run(frame, {
      executionContextId: await this.#world(frame),
      functionDeclaration: script,
      arguments: values.map((value) => ({ value })),
    });
    if (!objectId) return undefined;
    const { backendNodeId } = await this.#describe(frame, { objectId });
    this.#release(frame, objectId);
    return { frame, backendNodeId };
  }

  async #describe({ target }: Frame, which: object) {
    type Described = { node: { backendNodeId: number; frameId?: string } };
    return (await this.send<Described>('DOM.describeNode', which, target)).node;
  }

  async #world({ id: frameId, target }: Frame): Promise<number> {
    const details = { frameId, worldName: 'sightline' };
    return (await this.send<{ executionContextId: number }>('Page.createIsolatedWorld', details, target))
      .executionContextId;
  }

  async #run<Value>({ target }: Frame, details: object): Promise<Evaluated<Value>['result']> {
    const { result, exceptionDetails } = await this.send<Evaluated<Value>>('Runtime.callFunctionOn', details, target);
    if (exceptionDetails) throw new PageError('failed', 'the element cannot be used in this way');
    return result;
  }

  #release({ target }: Frame, objectId: string): void {
    ignoreFailure(this.send('Runtime.releaseObject', { objectId }, target));
  }
}
