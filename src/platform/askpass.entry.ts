// What `ssh` or git runs to ask a question. It passes the question to Sightline, and prints the answer.
import net from 'node:net';

const {
  SIGHTLINE_ASKPASS_SOCKET: address = '',
  SIGHTLINE_ASKPASS_TOKEN: token,
  SSH_ASKPASS_PROMPT: hint,
} = process.env;

process.exitCode = 1;
const socket = net.connect(address).on('error', () => {});
socket.write(`${JSON.stringify({ token, hint, text: process.argv.slice(2).join(' ') })}\n`);
socket.on('data', (answer) => {
  process.exitCode = 0;
  process.stdout.write(answer);
});
