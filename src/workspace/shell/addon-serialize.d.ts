// The add-on's own types are written for the browser's xterm, and would bring the DOM's globals into all of the engine.
declare module '@xterm/addon-serialize/lib/addon-serialize.mjs' {
  import type { ITerminalAddon, Terminal } from '@xterm/headless';

  export class SerializeAddon implements ITerminalAddon {
    activate(terminal: Terminal): void;
    serialize(options?: { scrollback: number }): string;
    dispose(): void;
  }
}
