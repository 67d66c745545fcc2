/** What scripts/electron-runtime.js knows of the Electron binary. Each check throws the cause and the way out. */
export interface Runtime {
  installedElectron(): string | undefined;
  electronVersion(binary: string): string;
  checkSystemLibraries(binary: string): void;
  checkChromiumSandbox(binary: string): void;
}

/** What bin/sightline.js lends the command line. */
export interface Launcher {
  /** Starts the app with these arguments, and resolves to its exit code. */
  openWindow(args: string[]): Promise<number>;
  runtime(): Promise<Runtime>;
}
