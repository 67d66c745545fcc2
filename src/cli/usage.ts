export const usage = `Sightline: a coding agent that narrates every action.

Usage:
  sightline [DIR] [options]              open that project's window, or the last ones
  sightline run [options] [PROMPT | -]   one turn with no window; - reads the prompt from standard input
  sightline attach ID | last             the session so far, then live until its turn ends; takes --project and --json
  sightline send ID | last TEXT          steer a running turn at its next step, or start one; takes --project
  sightline stop ID | last               stop a turn, whichever process runs it; takes --project
  sightline audit [ID | last | FILE]     receipts and warnings, of another agent's log too; takes --project and --json
  sightline tasks FILE | - [options]     run a Markdown file's tasks, each until its check passes
  sightline search QUERY                 find code by what it does; takes --project, --limit and --json
  sightline index                        download the model for search by meaning, and index the project; takes --project and --json
  sightline held [accept | restore ID]   show the protected files that changed while a command ran; takes --project and --json
  sightline memory [keep | drop ID]      list memories, or answer a proposal; also add TEXT, delete ID and restore ID
  sightline import [FILE | DIR ...]      bring in exports, or Claude Code, Codex, pi or Kimi Code logs; takes --project and --json
  sightline export [ID | last]           print a session; takes --project and --format markdown or jsonl
  sightline acp [options]                serve an editor over the Agent Client Protocol
  sightline serve --stdio                serve a client on the standard streams, from an engine that outlives them
  sightline serve --web [DIR ...]        serve these projects to a paired browser or phone
  sightline devices [pair | revoke ID]   list, pair or revoke such devices; also grant ID GRANT and deny ID GRANT
  sightline login [--account EMAIL|new]  continue with ChatGPT, to use your plan in place of an API key
  sightline logout                       sign out of ChatGPT
  sightline download [ID]                list the built-in local models, or download one
  sightline stats [options]              how each model behaves; takes --project and --json
  sightline dialect MODEL [options]      the dialect that a model gets, and its system prompt
  sightline doctor [options]             check this computer and your setup, and say how to mend them

Options:
  --project DIR          the project's folder (default: the current one)
  --model PROVIDER/ID    anthropic, openai, chatgpt, compatible, a preset such as ollama, or local/FILE.gguf
  --base-url URL         the provider's address, as its SDK takes it
  --mode MODE            plan, ask, auto or full (default: auto for run, ask for a window)
  --effort LEVEL         reasoning effort: none, minimal, low, medium, high, xhigh or max
  --dialect NAME         use this dialect instead of the one that the model's id selects
  --context-window N     the model's window in tokens, in place of the catalogue's
  --resume ID | last     go on with a session of this project
  --trust                load this project's allow rules and its other widening settings
  --container-sandbox    in a container where the sandbox cannot start, let the container be the sandbox
  --lend-keys            lend a remote project this computer's key for the model, in memory only
  --json                 print the events, one JSON object a line
  --strict               run: exit with 3 when the turn ends with an open warning
  --check CMD            run: feed this command's failure back to the model until it passes
  --tries N              run: how many times --check may run (default: 3)
  --everywhere           memory add and keep: for all your projects, and not only this one
  --retry                tasks: give new tries to those that have used theirs up
  --allow-dirty          tasks: start from the last commit despite uncommitted changes
  --limit N              search: how many hits to print (default: 10)
  --port N, --host IP    serve --web: where to listen (default: 7447 on loopback)
  --public-url URL       serve --web: the address that devices open, such as a tunnel's
  --certificate, --key   serve --web: PEM files, to serve HTTPS
  -h, --help             print this
  -v, --version          print the version

A project may be elsewhere: ssh://[USER@]HOST[:PORT]/PATH, docker://CONTAINER/PATH, podman://CONTAINER/PATH, or
devcontainer:///FOLDER for a folder's dev container. Sightline installs itself there.

Keys come from ANTHROPIC_API_KEY, OPENAI_API_KEY, each preset's usual variable, SIGHTLINE_API_KEY for
compatible, or the window's Settings. SIGHTLINE_HOME moves all data and settings from ~/.sightline.

run exits with 0 when the turn ended, 1 when it failed, 2 on bad usage, 3 under --strict and 130 when interrupted.
With --check, and for tasks, 0 means that every check passed.`;
