import type { fileCommands } from '../../protocol/commands/files.ts';
import { type Handlers, subscribe } from '../caller.ts';
import { listFolders, stampOf } from './folders.ts';
import { readMarks } from './git-marks.ts';
import { quickOpen } from './quick-open.ts';
import { searchText } from './search-text.ts';
import { existingFiles, viewFile } from './view-file.ts';

export const fileHandlers: Handlers<typeof fileCommands> = {
  'files.existing': ({ sessionId, paths }, { project }) => existingFiles(project.workdirOf(sessionId).root, paths),

  'file.read': ({ sessionId, path }, { project }) => viewFile(project.workdirOf(sessionId), path),

  'files.search': ({ sessionId, query, recent = [] }, { project }) =>
    quickOpen(project.workdirOf(sessionId).root, query, recent),

  'files.list': ({ sessionId, folders }, { project }) => listFolders(project.workdirOf(sessionId), folders),

  async 'files.marks'({ sessionId }, { project }) {
    const started = performance.now();
    const marks = await readMarks(project.workdirOf(sessionId).root);
    return { marks, tookMs: Math.round(performance.now() - started) };
  },

  'files.stamp': ({ sessionId, paths }, { project }) => stampOf(project.workdirOf(sessionId).root, paths),

  'files.grep'({ sessionId, ...search }, caller) {
    const replaced = new AbortController();
    subscribe(caller, 'files.grep', { detach: () => replaced.abort() });
    return searchText(caller.project.workdirOf(sessionId), search, replaced.signal);
  },
};
