import { attachForgeText, plainForgeText } from '../../agent/messages/forge-text.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { issueCommands } from '../../protocol/commands/issues.ts';
import type { Issue } from '../../protocol/forge.ts';
import type { Handlers } from '../caller.ts';
import { openForge } from '../forges/open-forge.ts';

function textOf({ labels, comments, ...issue }: Issue): string {
  const dated = comments.map((comment) => ({ ...comment, date: new Date(comment.at).toDateString() }));
  return prompt('forge-text', 'issue', { ...issue, labels: labels.join(', '), comments: dated });
}

export const issueHandlers: Handlers<typeof issueCommands> = {
  async 'issues.find'({ sessionId, text }, { project }) {
    const { root, secrets } = project.workdirOf(sessionId);
    const issues = await (await openForge(project, root)).findIssues(text);
    return issues.map((issue) => ({ ...issue, title: plainForgeText(issue.title, secrets.knownRedactor()) }));
  },

  async 'issue.attach'({ sessionId, number }, { project }) {
    const workdir = project.workdirOf(sessionId);
    const issue = await (await openForge(project, workdir.root)).issue(number);
    return attachForgeText(workdir, { name: `Issue #${number}`, caption: issue.title, text: textOf(issue) });
  },
};
