import { redirectPorts } from '../../platform/browser-redirect.ts';
import { defaultWebPort } from '../../protocol/devices.ts';
import { endpointAt } from '../../safety/policy/call.ts';
import type { UserSettings } from '../../settings/user-settings.ts';
import { DeviceStore } from '../devices/device-store.ts';
import { runningServers } from '../devices/server-records.ts';

/** Whether an address leads to the page for paired devices, of any process, or to a sign-in that is under way. */
export function isSightlines(url: URL, { home, settings }: { home: string; settings: UserSettings }): boolean {
  const served = runningServers(new DeviceStore(home)).map(({ address }) => new URL(address));
  if (served.some(({ origin }) => origin === url.origin)) return true;
  const { port, private: isNear } = endpointAt(url.href);
  const ports = [defaultWebPort, settings.read().web?.port, ...served.map((one) => Number(one.port)), ...redirectPorts];
  return isNear && ports.includes(port);
}
