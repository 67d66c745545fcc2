/** Matches a task runner and its task, such as `npm run test`. Any further words are the task's arguments. */
const task =
  /^(?:(?:npm|pnpm|yarn|bun|deno|uv|poetry|bundle) (?:run|task|exec)|python3? -m|npm|pnpm|yarn|bun|npx|cargo|go|make|just|mvn|gradle|\.\/gradlew|dotnet) (?!(?:run|task|exec|x|dlx)\b)\w[\w:.@/-]*(?= |$)/;

/** Widens a shell rule to any arguments. A rule that grants more than the sandbox allows is left exact. */
export function withAnyArguments(rule: string): string {
  const [, command] = /^shell\((.*)\)$/s.exec(rule) ?? [];
  return !command || command.endsWith(' *') ? rule : `shell(${task.exec(command)?.[0] ?? command} *)`;
}
