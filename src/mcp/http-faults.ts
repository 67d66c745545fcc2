// What went wrong with a remote server, in a user's words.
import { issuesOf } from '../protocol/invalid-values.ts';
import { parseObject } from '../protocol/text/parse-object.ts';

const longestQuote = 300;

const ways: [statuses: RegExp, way: string][] = [
  [/^3/, 'It has moved. Give its new URL.'],
  [/^403/, 'It does not let you in. Check the token, and what your account may do.'],
  [/^40[45]/, 'No MCP server is at this URL. Check its path, which often ends in /mcp.'],
  [/^429/, 'It has had too many requests. Try again later.'],
  [/^5/, 'The server is down or has a fault. Try again later.'],
];

/** The server's own words, where the SDK's message holds any that are not a web page. */
function quoteIn(message: string): string {
  const body = /Error POSTing to endpoint[^:]*: (.*)/s.exec(message)?.[1]?.trim() ?? '';
  const json = parseObject(body);
  const words = json ? [Object(json.error).message, json.error_description, json.message, json.error] : [body];
  const said = words.find((text) => typeof text === 'string' && !text.startsWith('<'));
  return said ? ` (“${said.replace(/\s+/g, ' ').slice(0, longestQuote)}”)` : '';
}

export function statusFault(status: number, message: string): string {
  const [, way = 'Check its URL and headers.'] = ways.find(([statuses]) => statuses.test(String(status))) ?? [];
  return `It answered with HTTP ${status}${quoteIn(message)}. ${way}`;
}

/** Whether an answer came, in another form than the protocol's. */
export const isForeignAnswer = (error: unknown): boolean =>
  error instanceof SyntaxError ||
  issuesOf(error) !== undefined ||
  (error instanceof Error && /(Unexpected|Invalid) content type|Invalid OAuth error response/.test(error.message));
