// The one table of commands and their keys. The native menu, the palette and the shortcut sheet are made from it.

export interface MenuEntry<Id extends string = MenuAction> {
  id: Id;
  label: string;
  /** As Electron writes an accelerator. */
  keys?: string;
  macKeys?: string;
  /** Keys that do the same and are shown nowhere, since they belonged to a command that this one has replaced. */
  unlisted?: { keys: string; macKeys?: string };
  /** The page listens for the keys itself, since what they do depends on where the focus is. */
  keysInPage?: boolean;
  /** The palette offers it only when this is on show. */
  needs?: 'session' | 'turn' | 'sub-agent' | 'dev-container-file' | 'dev-container';
  /** Further words that find it in the palette. */
  also?: string;
}

/** By menu, the groups between its separators. On macOS, Option alone types a character or moves the caret. */
const table = {
  File: [
    [
      { id: 'new-session', label: 'New Session', keys: 'CmdOrCtrl+N' },
      { id: 'new-task', label: 'New Task…' },
      { id: 'import', label: 'Import Sessions…', keys: 'CmdOrCtrl+Shift+M' },
      { id: 'other-agents', label: 'See What Your Other Agents Did', also: 'audit logs receipts claude codex pi kimi' },
      { id: 'open-folder', label: 'Open Folder…', keys: 'CmdOrCtrl+O', also: 'project' },
      { id: 'open-remote', label: 'Open Remote Project…', also: 'ssh docker podman container host connect' },
      { id: 'recent-projects', label: 'Recent Projects', keys: 'CmdOrCtrl+Shift+O' },
    ],
    [
      {
        id: 'reopen-in-container',
        label: 'Reopen in Its Dev Container…',
        needs: 'dev-container-file',
        also: 'devcontainer',
      },
      { id: 'reopen-here', label: 'Reopen on This Computer…', needs: 'dev-container', also: 'devcontainer local' },
    ],
    [{ id: 'settings', label: 'Settings…', keys: 'CmdOrCtrl+,', also: 'preferences theme model keys permissions' }],
    [
      { id: 'close', label: 'Close Window', keys: 'Ctrl+Shift+W', macKeys: 'Cmd+W' },
      { id: 'quit', label: 'Quit', keys: 'CmdOrCtrl+Q', also: 'exit' },
    ],
  ],
  Edit: [
    [
      { id: 'find', label: 'Find in Session', keys: 'CmdOrCtrl+F', needs: 'session' },
      { id: 'find-next', label: 'Find Next', keys: 'F3', macKeys: 'Cmd+G', needs: 'session' },
      { id: 'find-previous', label: 'Find Previous', keys: 'Shift+F3', macKeys: 'Cmd+Shift+G', needs: 'session' },
      { id: 'search-files', label: 'Search in Files', keys: 'CmdOrCtrl+Shift+F', also: 'find grep' },
    ],
  ],
  Session: [
    [
      { id: 'stop', label: 'Stop the Turn', keys: 'Esc', keysInPage: true, needs: 'turn', also: 'interrupt cancel' },
      { id: 'pin-selection', label: 'Pin the Selected Text', keys: 'CmdOrCtrl+Shift+P', needs: 'session' },
    ],
    [
      { id: 'export-markdown', label: 'Export as Markdown…', needs: 'session' },
      { id: 'export-jsonl', label: 'Export as JSON Lines…', needs: 'session' },
    ],
    [
      { id: 'rename', label: 'Rename Session…', needs: 'session', also: 'title' },
      { id: 'archive', label: 'Archive or Restore Session', needs: 'session' },
      { id: 'delete', label: 'Delete Session…', needs: 'session', also: 'remove' },
    ],
  ],
  View: [
    [
      { id: 'detail-narration', label: 'Show Narration', keys: 'CmdOrCtrl+1', also: 'detail' },
      { id: 'detail-actions', label: 'Show Actions', keys: 'CmdOrCtrl+2', also: 'detail' },
      { id: 'detail-everything', label: 'Show Everything', keys: 'CmdOrCtrl+3', also: 'detail reasoning' },
    ],
    [
      { id: 'toggle-sidebar', label: 'Toggle Sidebar', keys: 'CmdOrCtrl+B' },
      { id: 'toggle-side-panel', label: 'Toggle Side Panel', keys: 'CmdOrCtrl+Shift+B' },
      { id: 'toggle-terminal', label: 'Toggle Terminal', keys: 'Ctrl+`' },
      { id: 'new-shell', label: 'New Shell', keys: 'Ctrl+Shift+`', also: 'terminal' },
    ],
    [
      { id: 'zoom-in', label: 'Zoom In', keys: 'CmdOrCtrl+=' },
      { id: 'zoom-out', label: 'Zoom Out', keys: 'CmdOrCtrl+-' },
      { id: 'reset-zoom', label: 'Actual Size', keys: 'CmdOrCtrl+0', also: 'reset zoom' },
      { id: 'full-screen', label: 'Toggle Full Screen', keys: 'F11', macKeys: 'Ctrl+Cmd+F' },
    ],
    [
      { id: 'reload', label: 'Reload Window', keys: 'CmdOrCtrl+R' },
      { id: 'developer-tools', label: 'Developer Tools', keys: 'Ctrl+Shift+I', macKeys: 'Cmd+Alt+I' },
    ],
  ],
  Go: [
    [
      { id: 'palette', label: 'Search Everything…', keys: 'CmdOrCtrl+K' },
      { id: 'quick-open', label: 'Go to File…', keys: 'CmdOrCtrl+P', also: 'quick open' },
      { id: 'focus-composer', label: 'Message Box', keys: 'CmdOrCtrl+L' },
      { id: 'inbox', label: 'Inbox', keys: 'CmdOrCtrl+I', also: 'approvals questions' },
      { id: 'memory', label: 'Memory', also: 'remember memories preferences facts' },
      { id: 'tasks', label: 'Task Board', keys: 'CmdOrCtrl+Shift+T', also: 'tasks' },
    ],
    [
      { id: 'panel-summary', label: 'Summary', keys: 'Alt+1', macKeys: 'Cmd+Alt+1', also: 'panel pins plan' },
      { id: 'panel-changes', label: 'Changes', keys: 'Alt+2', macKeys: 'Cmd+Alt+2', also: 'panel diff review commit' },
      { id: 'panel-files', label: 'Files', keys: 'CmdOrCtrl+Shift+E', also: 'panel tree explorer folder' },
      { id: 'panel-preview', label: 'Preview', keys: 'CmdOrCtrl+Shift+L', also: 'panel browser page server' },
      {
        id: 'panel-usage',
        label: 'Usage',
        keys: 'Alt+3',
        macKeys: 'Cmd+Alt+3',
        unlisted: { keys: 'Alt+4', macKeys: 'Cmd+Alt+4' },
        also: 'panel context insights tokens cost cache warnings',
      },
    ],
    [
      { id: 'next-session', label: 'Next Session', keys: 'Ctrl+Tab' },
      { id: 'previous-session', label: 'Previous Session', keys: 'Ctrl+Shift+Tab' },
    ],
    [
      { id: 'parent-session', label: 'Parent Session', keys: 'Alt+Up', macKeys: 'Cmd+Alt+Up', needs: 'sub-agent' },
      { id: 'next-sibling', label: 'Next Sub-agent', keys: 'Alt+Right', macKeys: 'Cmd+Alt+Right', needs: 'sub-agent' },
      {
        id: 'previous-sibling',
        label: 'Previous Sub-agent',
        keys: 'Alt+Left',
        macKeys: 'Cmd+Alt+Left',
        needs: 'sub-agent',
      },
    ],
  ],
  Help: [
    [
      { id: 'shortcuts', label: 'Keyboard Shortcuts', keys: 'CmdOrCtrl+/', also: 'keys' },
      { id: 'open-logs', label: 'Open Logs Folder' },
    ],
    [{ id: 'about', label: 'About Sightline', also: 'version' }],
  ],
} as const satisfies Record<string, MenuEntry<string>[][]>;

type MenuAction = (typeof table)[keyof typeof table][number][number]['id'];

export const menus: Record<keyof typeof table, MenuEntry[][]> = table;

/** The actions that Electron carries out, by the names that it has for them. */
export const roles = {
  close: 'close',
  quit: 'quit',
  'zoom-in': 'zoomIn',
  'zoom-out': 'zoomOut',
  'reset-zoom': 'resetZoom',
  'full-screen': 'togglefullscreen',
  reload: 'reload',
  'developer-tools': 'toggleDevTools',
  about: 'about',
} as const satisfies Partial<Record<MenuAction, string>>;

/** The actions that the main process carries out. */
export type DesktopAction = 'open-folder' | 'recent-projects' | 'open-logs';

export type PageAction = Exclude<MenuAction, keyof typeof roles | DesktopAction>;

export type Keyed = Pick<MenuEntry, 'label' | 'keys' | 'macKeys'>;

/** The keys that are in no menu, by the part of the window that they serve. */
export const localKeys: Record<string, Keyed[]> = {
  Panes: [
    { label: 'Next pane, or out of a terminal', keys: 'F6' },
    { label: 'Previous pane', keys: 'Shift+F6' },
  ],
  'Message box': [
    { label: 'Send, or queue during a turn', keys: 'Enter' },
    { label: 'Interject at the next step', keys: 'CmdOrCtrl+S' },
    { label: 'New line', keys: 'Shift+Enter' },
    { label: 'Earlier message', keys: 'Up' },
    { label: 'Later message', keys: 'Down' },
    { label: 'Mention a file', keys: '@' },
    { label: 'Command or skill', keys: '/' },
    { label: 'Accept a suggestion', keys: 'Tab' },
  ],
  'Approval card': [
    { label: 'Reach it, as the next pane', keys: 'F6' },
    { label: 'Move between its answers', keys: 'Tab' },
    { label: 'Send a typed reason or answer', keys: 'Enter' },
  ],
  Diff: [
    { label: 'Next file', keys: 'N' },
    { label: 'Previous file', keys: 'P' },
    { label: 'Next hunk', keys: 'J' },
    { label: 'Previous hunk', keys: 'K' },
    { label: 'Mark as viewed, and go on', keys: 'V' },
  ],
  'Session in the sidebar': [
    { label: 'Rename', keys: 'F2' },
    { label: 'Delete', keys: 'Delete' },
    { label: 'Open its menu', keys: 'Shift+F10' },
  ],
  'Files tab': [
    { label: 'Open a folder, or go into it', keys: 'Right' },
    { label: 'Close it, or go to the one above', keys: 'Left' },
    { label: 'View the file', keys: 'Enter' },
    { label: 'View it, and stay in the list', keys: 'Space' },
    { label: 'Open it in your editor', keys: 'CmdOrCtrl+Enter' },
  ],
  Viewer: [
    { label: 'Select lines', keys: 'Shift+Down' },
    { label: 'Add them to the message', keys: 'Enter' },
    { label: 'Find in the file', keys: 'CmdOrCtrl+F' },
    { label: 'Previous file', keys: 'Alt+Left', macKeys: 'Cmd+[' },
  ],
  Terminal: [
    { label: 'Copy', keys: 'Ctrl+Shift+C', macKeys: 'Cmd+C' },
    { label: 'Paste', keys: 'Ctrl+Shift+V', macKeys: 'Cmd+V' },
  ],
};

export const keysOf = ({ keys, macKeys }: Omit<Keyed, 'label'>, isMac: boolean): string | undefined =>
  (isMac && macKeys) || keys;
