// What a paired device needs for each command and each push. Some inputs need more: see features/devices/side-doors.ts.
import type { EngineCommands, Push } from './commands/index.ts';
import type { Grant } from './devices.ts';
import { type Mode, modeSchema } from './events/approvals.ts';

/** All of these grants are needed. No device gets what is `never`. */
export type Need = readonly Grant[] | 'never';

/** A host command has no entry, and is never allowed. */
export type DeviceCommand = {
  [Name in keyof EngineCommands]: EngineCommands[Name] extends { hostOnly: true } ? never : Name;
}[keyof EngineCommands];

/** Reading, answering, steering, starting and stopping, within the link's own project. */
const paired = [] as const;
const changes = ['changes'] as const;
const settings = ['settings'] as const;
const keys = ['keys'] as const;
/** Whatever runs a command that no approval has seen, or takes any path on this computer. */
const shell = ['shell'] as const;
/** An earlier point of a conversation may have had a looser mode, or fewer pins. */
const goingBack = ['changes', 'settings'] as const;
/** These make Sightline itself run a program, now or later. */
const programs = ['settings', 'shell'] as const;

export const commandNeeds: Record<DeviceCommand, Need> = {
  'message.check': paired,
  'session.create': paired,
  'session.subscribe': paired,
  'session.page': paired,
  'session.messages': paired,
  'session.mode': paired,
  'session.unsubscribe': paired,
  'session.configure': paired,
  'session.send': paired,
  'session.continue': paired,
  'session.interrupt': paired,
  'session.family': paired,
  'session.timeline': paired,
  'session.rename': paired,
  'session.makeTitle': paired,
  'session.archive': paired,
  'session.compact': paired,
  'session.fork': goingBack,
  'session.delete': changes,
  'session.check': shell,
  'sessions.list': paired,
  'input.hold': paired,
  'input.edit': paired,
  'input.remove': paired,
  'approval.resolve': paired,
  'approvals.list': paired,
  'attachment.add': paired,
  'attachment.addElement': paired,
  'blob.read': paired,
  'storage.measure': settings,
  'storage.clearCodeIndex': settings,
  'search.everything': paired,
  'search.session': paired,
  'insights.read': paired,

  'project.describe': paired,
  'project.config': paired,
  'project.trust': programs,
  'project.activity': paired,
  'projects.recent': paired,
  'projects.open': paired,
  'settings.read': paired,
  'settings.write': settings,
  // A device keeps its drafts in its own browser.
  'view.load': 'never',
  'view.save': 'never',

  'providers.list': paired,
  'providers.discover': keys,
  'provider.saveKey': keys,
  'provider.removeKey': keys,
  'provider.test': paired,
  'models.list': paired,
  'model.describe': paired,
  'dialects.list': paired,
  'chatgpt.status': keys,
  'chatgpt.beginSignIn': keys,
  'chatgpt.awaitSignIn': keys,
  'chatgpt.pasteAddress': keys,
  'chatgpt.cancelSignIn': keys,
  'chatgpt.signOut': keys,
  'chatgpt.firstModel': keys,
  'webSearch.status': settings,
  'webSearch.saveKey': keys,
  'webSearch.removeKey': keys,
  'webSearch.test': keys,
  'forge.standing': paired,
  'forge.accounts': keys,
  'forge.signIn': keys,
  'forge.signOut': keys,
  'network.describe': keys,
  'network.check': keys,
  'network.saveLogin': keys,
  'network.readProfile': settings,
  'local.describe': paired,
  'local.warning': paired,
  'local.download': settings,
  'local.pause': settings,
  'local.remove': settings,
  'local.nameFile': shell,

  'terminals.list': paired,
  'terminal.stop': paired,
  'terminal.detach': paired,
  'terminal.ack': paired,
  // A terminal's screen is not cleared of secrets, as the output in the transcript is.
  'terminal.attach': shell,
  'terminal.open': shell,
  'terminal.write': shell,
  'terminal.resize': shell,
  'terminal.close': shell,

  'preview.servers': paired,
  'preview.blocked': paired,
  'preview.allow': settings,

  'tasks.resume': paired,
  'tasks.sessions': paired,
  'tasks.suggest': paired,
  'tasks.parse': paired,
  'tasks.draft': shell,
  'tasks.stopDrafting': paired,
  'tasks.add': shell,
  'task.cancel': paired,
  'task.retry': shell,
  'task.previewRemoval': paired,
  'task.remove': changes,
  'worktree.start': paired,
  'worktree.review': paired,
  'worktree.merge': changes,
  'worktree.resolve': changes,
  'worktree.previewRemoval': paired,
  'worktree.remove': changes,
  'pull.read': paired,
  'pull.refresh': paired,
  'pull.ofSessions': paired,
  'pull.handOver': paired,
  'pull.draft': changes,
  'pull.open': changes,
  'pull.draftReply': changes,
  'pull.reply': changes,
  'pull.previewMerge': changes,
  'pull.merge': changes,

  'summary.read': paired,
  'summary.edit': paired,
  'summary.update': paired,
  'summary.cancel': paired,
  'summary.replaced': paired,
  'pin.add': paired,
  'pin.remove': paired,
  'pin.enforce': paired,
  'pin.record': changes,
  'memory.list': paired,
  'memory.add': paired,
  'memory.keep': paired,
  'memory.edit': paired,
  'memory.drop': paired,
  'memory.restore': paired,
  'memory.enforce': paired,
  'memory.record': changes,
  'context.read': paired,
  'context.steps': paired,
  'context.request': paired,

  'changes.read': paired,
  'changes.sides': paired,
  'changes.count': paired,
  'changes.preview': paired,
  'changes.kept': paired,
  'changes.committable': paired,
  'changes.keep': paired,
  'changes.revert': changes,
  'changes.redo': changes,
  'changes.draftMessage': changes,
  'changes.commit': changes,
  'files.search': paired,
  'files.existing': paired,
  'files.list': paired,
  'files.marks': paired,
  'files.stamp': paired,
  'files.grep': paired,
  'file.read': paired,
  'code.search': paired,
  'code.status': paired,
  'code.build': settings,
  'rewind.preview': paired,
  'rewind.apply': goingBack,
  'rewind.undo': goingBack,

  'branch.read': paired,
  'branch.list': paired,
  'branch.create': changes,
  'branch.switch': changes,
  'branch.fetch': changes,
  'branch.pull': changes,
  'branch.push': changes,
  'branch.operation': changes,
  'branch.answer': changes,
  'branch.cancel': changes,
  'issues.find': paired,
  'issue.attach': paired,

  'audit.read': paired,
  'audit.log': shell,
  'warning.dismiss': paired,
  'warning.tell': paired,
  'errors.tell': paired,
  'languageServers.list': settings,
  'languageServers.restart': settings,
  'check.runAgain': shell,
  'check.stop': paired,
  'import.find': shell,
  'import.run': shell,
  'import.cancel': shell,

  'sandbox.status': paired,
  'sandbox.container': paired,
  'sandbox.declareContainer': 'never',
  'sandbox.setUp': 'never',
  'permissions.list': paired,
  'permissions.add': settings,
  'permissions.revoke': settings,
  'held.list': paired,
  'held.accept': programs,
  'held.restore': changes,
  'extensions.list': settings,
  'extensions.switch': programs,
  'extensions.commands': paired,
  'mcp.list': paired,
  'mcp.prompts': paired,
  'mcp.check': settings,
  'mcp.retry': settings,
  'mcp.remove': settings,
  'mcp.add': programs,
  'mcp.switch': programs,
  'mcp.signIn': keys,
  'mcp.signOut': keys,

  'devices.list': 'never',
  'devices.invite': 'never',
  'devices.cancelInvitation': 'never',
  'devices.grant': 'never',
  'devices.revoke': 'never',
};

export const pushNeeds: Record<Push['channel'], Need> = {
  events: paired,
  live: paired,
  summarising: paired,
  session: paired,
  deleted: paired,
  projects: paired,
  mcp: paired,
  pulls: paired,
  tasks: paired,
  importing: paired,
  downloading: paired,
  indexing: paired,
  terminals: paired,
  'terminal-data': shell,
  stale: paired,
  'token-refused': 'never',
  tunnel: 'never',
  browser: 'never',
  link: 'never',
  resync: 'never',
};

export const needOf = (name: string): Need =>
  Object.hasOwn(commandNeeds, name) ? commandNeeds[name as DeviceCommand] : 'never';

const looseness = (mode: Mode) => modeSchema.options.indexOf(mode);

/** A device may choose a mode as loose as one that the user has `chosen`. */
export function modeNeed(wanted: Mode, chosen: { mode: Mode }[]): Grant[] {
  if (looseness(wanted) <= Math.max(looseness('ask'), ...chosen.map(({ mode }) => looseness(mode)))) return [];
  return wanted === 'full' ? ['settings', 'shell'] : ['settings'];
}

export const meets = (grants: readonly Grant[], need: Need): boolean =>
  need !== 'never' && need.every((grant) => grants.includes(grant));
