// The shell host: opens a PTY for each command, and kills them all when the engine's end of its input closes.
import { randomUUID } from 'node:crypto';
import { without } from '../../platform/login-environment.ts';
import { overlaid } from '../../platform/variables.ts';
import { type Channel, ignoreFailure, streamChannel } from '../../platform/workers.ts';
import type { EngineApi, HostApi, Status } from './channel.ts';
import { HostedProgram } from './hosted-program.ts';
import { HostedTerminal } from './hosted-terminal.ts';
import { hostVariable, killLeftovers } from './process-tree.ts';
import { proxySocketVariable, relayToProxy } from './proxy-relay.ts';
import { Tunnels } from './tunnels.ts';

const environment = without(process.env, (name) => name === 'ELECTRON_RUN_AS_NODE' || name === proxySocketVariable);
const mac = process.platform === 'darwin';
/** A sandbox's launcher has chosen the id already. */
const hostId = environment[hostVariable] ?? randomUUID();
if (mac) environment[hostVariable] = hostId;
const relaying = relayToProxy(process.env[proxySocketVariable]);
const terminals = new Map<string, HostedTerminal>();
const program = new HostedProgram();
const tunnels: Tunnels = new Tunnels(
  () => engine,
  () => true,
);

function terminal(id: string): HostedTerminal {
  const found = terminals.get(id);
  if (!found) throw new Error(`The terminal ${id} has been closed.`);
  return found;
}

const api: HostApi = {
  ...tunnels.api,
  ping: () => relaying,
  start(request) {
    const env = overlaid(environment, request.env);
    const announce = (status: Status) => engine.changed.asEvent(request.id, status);
    terminals.set(
      request.id,
      new HostedTerminal({ ...request, env }, engine, announce, () => engine.printed.asEvent(request.id)),
    );
  },
  write: (id, data) => terminal(id).write(data),
  resize: (id, cols, rows) => terminal(id).resize(cols, rows),
  stop: (id, graceMs) => terminal(id).stop(graceMs),
  forget(id) {
    terminal(id).dispose();
    terminals.delete(id);
  },
  report: (id, most) => terminal(id).report(most ?? undefined),
  nextPiece: (id) => terminal(id).capture.nextPiece(),
  peek: (id) => terminal(id).peek(),
  snapshot: (id) => terminal(id).screen.snapshot(),
  attach: (id, viewer) => terminal(id).attach(viewer, (data, reset) => ignoreFailure(engine.draw(viewer, data, reset))),
  ack: (id, viewer, length) => terminal(id).viewers.get(viewer)?.ack(length),
  detach: (id, viewer) => terminal(id).detach(viewer),
  ports: (id) => terminal(id).portsNow(),
  async connectedTo(ports) {
    const connected = [];
    for (const [id, one] of terminals) {
      if ((await one.sockets()).some(({ remotePort }) => ports.includes(remotePort))) connected.push(id);
    }
    return connected;
  },
  mirror: async (ports) => void (await tunnels.expose(ports, 'skip')),
  runProgram: (request) => program.run({ ...request, env: overlaid(environment, request.env) }, engine.programWrote),
  feedProgram: (base64) => program.feed(base64),
};

const engine: Channel<EngineApi, HostApi> = streamChannel(api, process.stdin, process.stdout);

process.on('exit', () => {
  for (const one of terminals.values()) one.kill();
  program.kill();
  if (mac) killLeftovers(hostId);
});
process.stdin.on('close', () => process.exit());
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => process.exit());
