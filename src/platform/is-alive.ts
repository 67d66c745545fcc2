/** Whether one of the user's processes has this id. The id may since have gone to another program. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
