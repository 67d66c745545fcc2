import { stripVTControlCharacters } from 'node:util';
import { redactionMarker } from '../../safety/secrets/redact.ts';

const keptCharacters = 200_000;
const timestamp = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
const gitHubToken = /\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})/g;

/** The end of a log of any length, without colours, the runner's timestamps and its tidying up after a failure. */
export async function logEnd({ body }: Response): Promise<string> {
  let end = '';
  let isCut = false;
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    isCut ||= end.length + text.length > keptCharacters;
    end = (end + text).slice(-keptCharacters);
  }
  // A cut could leave half of a secret, which no redactor would know.
  const whole = isCut ? end.replace(/^[^\n]{0,2000}\n?/, '') : end;
  const log = stripVTControlCharacters(whole).replaceAll('\r\n', '\n').replace(timestamp, '');
  const failure = log.lastIndexOf('##[error]');
  const tidying = failure < 0 ? -1 : log.indexOf('\nPost job cleanup.', failure);
  return (tidying < 0 ? log : log.slice(0, tidying)).replace(gitHubToken, redactionMarker).trimEnd();
}
