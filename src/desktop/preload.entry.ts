import { contextBridge, ipcRenderer } from 'electron';
import { type Bridge, callChannel, pushChannel } from '../protocol/bridge.ts';

const bridge: Bridge = {
  call: (name, input) => ipcRenderer.invoke(callChannel, name, input),
  listen: (listener) => ipcRenderer.on(pushChannel, (_event, pushes) => listener(pushes)),
};
contextBridge.exposeInMainWorld('sightline', bridge);
