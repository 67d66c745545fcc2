import type { CodeError } from '../protocol/language-servers.ts';
import type { LanguageServers } from './language-servers.ts';

export class WorkdirServers implements LanguageServers {
  available = async () => false;
  prepare = () => {};
  check = async () => ({ added: [], gone: [], checked: [], troubles: [] });
  remaining = async (errors: CodeError[]) => errors;
  find = async () => ({ troubles: [] });
  states = async () => [];
  stop = async () => {};
}
