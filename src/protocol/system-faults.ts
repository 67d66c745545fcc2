// The system's error codes in a user's words.

/** In a cause, `%` stands for the file or program. */
const faults: [codes: RegExp, cause: string, way: string][] = [
  [/^ENOENT$/, '% does not exist', 'Check that it has not been moved or deleted.'],
  [/^(EACCES|EPERM)$/, 'there is no permission to use %', "Check its permissions and its folder's."],
  [/^EROFS$/, '% is on a read-only disk', 'Choose another place.'],
  [/^EISDIR$/, '% is a folder', 'Name a file.'],
  [/^ENOTDIR$/, 'a part of the path to % is not a folder', 'Check the path.'],
  [/^(EEXIST|ENOTEMPTY)$/, '% is there already', 'Move it away, or choose another name.'],
  [/^ENAMETOOLONG$/, 'the name of % is too long', 'Choose a shorter one.'],
  [/^ELOOP$/, 'the links to % go round in a circle', 'Mend or remove the link.'],
  [/^(EBUSY|ETXTBSY)$/, '% is in use by another program', 'Close that, and try again.'],
  [/^ENOEXEC$/, '% is not a program', 'Check the path.'],
  [/^(ENOSPC|EDQUOT)$/, 'the disk is full', 'Make room, and try again.'],
  [/^EIO$/, 'the disk could not be read or written', 'Check the disk.'],
  [/^(EMFILE|ENFILE)$/, 'too many files are open', 'Close some programs, and try again.'],
  [/^(ENOMEM|EAGAIN)$/, 'the computer is short of memory or processes', 'Close some programs, and try again.'],
  [/^E2BIG$/, 'the command is too long', 'Shorten it.'],
  [/^ECONNREFUSED$/, 'the connection was refused', 'Check the address, and that the server is running.'],
  [/^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET)$/, 'the connection was dropped', 'Try again.'],
  [/^(ENOTFOUND|EAI_\w+)$/, 'no host of that name was found', 'Check the address and the network.'],
  [/^E(HOST|NET)(UNREACH|DOWN)$/, 'the network does not reach it', 'Check the network.'],
  [/^(ETIMEDOUT|UND_ERR_\w*TIMEOUT)$/, 'no answer came in time', 'Check the network, and try again.'],
  [/^EADDRINUSE$/, 'the port is taken', 'Close the program that has it, or choose another.'],
  [/^(EPROTO|ERR_SSL_\w+)$/, 'no secure connection could be made', 'Check whether the address needs http://.'],
  [/^CERT_HAS_EXPIRED$/, "the server's certificate has expired", "Check this computer's clock."],
  [/CERT|^UNABLE_TO_VERIFY/, "the server's certificate is not trusted", 'Check the address, or trust its issuer.'],
];

/** Only a message survives between processes. Node's are `ENOENT: no such file, open '/a'` and `spawn git ENOENT`. */
const ofFile = /^(?:Error: )?(E[A-Z0-9]+): ([^,]+), \w+(?: '(.*?)'(?: -> '.*')?)?$/s;
const ofCall = /^(?:Error: )?(?:spawn\w*(?: (.+))?|connect|getaddrinfo|listen|read|write) (E[A-Z0-9_]+)\b/;

/** Undefined for an error that is not the system's. `subject` stands in for the file that the error names. */
export function systemFault(error: unknown, subject?: string): { cause: string; way: string } | undefined {
  if (!(error instanceof Error)) return undefined;
  const [, fileCode, said, file] = ofFile.exec(error.message) ?? [];
  const [, program, callCode] = ofCall.exec(error.message) ?? [];
  const code = fileCode ?? callCode ?? String((error as { code?: unknown }).code);
  const named = subject ?? file ?? program;
  if (program && code === 'ENOENT') {
    return { cause: `${named} was not found`, way: 'Install it, or give its full path.' };
  }
  const [, cause, way = 'Try again.'] = faults.find(([codes]) => codes.test(code)) ?? [];
  if (cause) return { cause: cause.replace('%', () => named ?? 'the file'), way };
  if (said) return { cause: `the system refused to use ${named ?? 'the file'} (${said})`, way };
  // `fetch` says only that it has failed.
  return systemFault(error.cause, subject);
}
