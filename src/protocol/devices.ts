// What a paired browser or phone and the web server agree on.
//
// A device's token is kept in the page's `localStorage` and sent by the page's own script, never as a cookie. A browser
// gives a cookie to every port of a host, so a server that an agent has started on this computer would get it too.
import { z } from 'zod';

/** Every other path is a file of the page. A refusal has a status of 400 or more, and a `ProblemData` as its JSON. */
export const webPaths = {
  /** POST a `PairingRequest` as JSON. The answer is `Paired`. */
  pair: '/api/pair',
  /**
   * GET with `Authorization: Bearer TOKEN` gives a `DeviceView`, and DELETE unpairs the device. The status 401 says that
   * it is not paired. Ask again after a `stale` push about `devices`, and when a dial fails: a WebSocket hides why.
   */
  device: '/api/device',
  /**
   * A WebSocket, opened with `linkProtocols`, whose binary messages are a `Wire`. Its `Connection` holds at most a
   * `root`, which is one of the device's `projects`. A link that is ended with `notPaired` has been revoked.
   */
  link: '/api/link',
} as const;

export const linkProtocol = 'sightline';
export const tokenPrefix = 'token.';
/** A page can set no header on a WebSocket but this list, and an address would end up in a proxy's log. */
export const linkProtocols = (token: string): string[] => [linkProtocol, tokenPrefix + token];

/** The code is in the fragment, which is never sent, so a chat's preview of the link does not use it up. */
export const pairingLink = (address: string, code: string): string => `${address}/#pair=${code}`;
export const pairingCodeIn = (fragment: string): string | undefined => /^#pair=([\w-]+)$/.exec(fragment)?.[1];
export const pairingMinutes = 5;

export const notPaired = {
  code: 'device.unpaired',
  message: 'This device is not paired. Get a pairing link on your computer, in Settings or from sightline serve --web.',
};

export const deviceNameSchema = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}\p{Bidi_Control}]{1,60}$/u, 'expected a name of 1 to 60 characters, on one line');
export const pairingRequestSchema = z.object({ code: z.string().max(100), name: deviceNameSchema });
export type PairingRequest = z.infer<typeof pairingRequestSchema>;

export interface Paired {
  token: string;
}

export const grantSchema = z.enum(['changes', 'settings', 'keys', 'shell']);
export type Grant = z.infer<typeof grantSchema>;

export const grantWords: Record<Grant, { label: string; allows: string }> = {
  changes: { label: 'Changes', allows: 'Revert, commit, push with your git login, merge and delete.' },
  settings: { label: 'Settings', allows: 'Change settings, store “Always” rules and lift the rules of pins.' },
  keys: { label: 'Keys', allows: 'Save and remove keys, and choose where they are sent.' },
  shell: { label: 'Shell', allows: 'Use terminals and run commands. This reaches all that you can reach.' },
};

export interface Device {
  id: string;
  name: string;
  grants: Grant[];
}

/** What a paired device is told of itself. */
export interface DeviceView {
  device: Device;
  /** The projects that it may open. */
  projects: { root: string; name: string }[];
  release: string;
}

export const defaultWebPort = 7447;

const publicUrl = 'expected an address with no path, such as https://laptop.example.ts.net';

export const webSettingsSchema = z.strictObject({
  /** Whether the app serves its page. `sightline serve --web` does so whatever this says. */
  enabled: z.boolean().optional(),
  /** 0 takes any free port. */
  port: z.int().min(0).max(65_535).optional(),
  /** The address to listen on. Any but a loopback one needs `certificate` and `key`, which are paths of PEM files. */
  host: z.string().min(1).optional(),
  certificate: z.string().min(1).optional(),
  key: z.string().min(1).optional(),
  /** The address at which a device reaches the server, through a tunnel or by a name. */
  publicUrl: z
    .url({ protocol: /^https?$/, error: publicUrl, abort: true })
    .regex(/^https?:\/\/[^/?#@]+\/?$/, publicUrl)
    .optional(),
});
export type WebSettings = z.infer<typeof webSettingsSchema>;
