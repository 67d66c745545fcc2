/** The command line, under Xvfb where there is no display. */
export const onDisplay = (command) =>
  process.platform === 'linux' && !process.env.DISPLAY
    ? ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24', ...command]
    : command;
