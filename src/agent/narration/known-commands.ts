// What common commands do, in words. This describes; whether a command may run is decided in src/safety.

/** A `grave` step is always mentioned, and an `aside` only when there is nothing else to say. */
export type Weight = 'aside' | 'plain' | 'grave';

/**
 * A regular expression for a command's first words, and its phrase. In the phrase, `{x|y}` is x, or y when there is
 * none: `all` the operands after those words, the `first` and the `rest`, the `sources` and the `last`, a URL's `host`,
 * the `program`, or the last word `matched`. The first entry that matches wins.
 */
type Entry = [start: string, phrase: string];

const node = '(?:npm|pnpm|yarn|bun)';
const runner = `(?:${node}(?: run)?|make|just|rake|task|turbo(?: run)?|nx|deno(?: task)?)`;
const builder = '(?:cargo|go|dotnet|mvnw?|gradlew?|swift|mix|zig|bazel|flutter|dart)';
const installer = `(?:${node}|pip3?|uv(?: pip)?|poetry|cargo|gem|bundle|composer|brew|apt(?:-get)?|dnf|apk|conda|go)`;
const interpreter = '(?:python[\\d.]*|node|ruby|perl|php)';
/** Looks ahead for a flag anywhere in the command. */
const having = (flags: string) => `(?=.* (?:${flags})(?: |$))`;

/** The gravest come first, and are the last to be left out when room is short. */
const grave: Entry[] = [
  ['rm|rmdir|unlink|shred|trash|rimraf|del|Remove-Item|git rm', 'deleting {all|files}'],
  [`find${having('-delete')}`, 'deleting the files found in {first|this folder}'],
  [`rsync${having('--delete\\S*')}`, 'syncing to {last|a folder} and deleting what differs'],
  [`git push${having('-[a-z]*f[a-z]*|--force\\S*|--mirror|\\+\\S+')}`, 'force-pushing to {first|the remote}'],
  [`git push${having('-d|--delete|--prune|:\\S+')}`, 'deleting a branch on {first|the remote}'],
  ['git push', 'pushing to {first|the remote}'],
  [`git reset${having('--hard')}`, 'discarding all uncommitted changes'],
  ['git clean', 'deleting untracked files'],
  [
    `${interpreter}(?=.*\\b(?:rmtree|unlink\\w*|os\\.remove|rm(?:dir)?(?:Sync|_rf)?)\\()`,
    'running code that deletes files',
  ],
  ['truncate', 'truncating {last|a file}'],
  ['dd|mkfs\\S*', 'writing raw data to a file or disk'],
  ['mv|git mv', 'moving {sources|files} to {last|another place}'],
  [`(?:sed|perl)${having('-[Enprsuz0-9]*i\\S*|--in-place\\S*')}`, 'editing {last|files} in place'],
  ['tee', 'writing {all|output}'],
  ['chmod|chown|chgrp', 'changing the permissions of {rest|files}'],
  ['kill|pkill|killall', 'stopping processes'],
  ['shutdown|reboot|poweroff', 'shutting down this computer'],
  ['git reset', 'resetting the branch or its staged changes'],
  [`git restore${having('--staged|-S')}(?!.* (?:--worktree|-W))`, 'unstaging {all|changes}'],
  ['git restore', 'discarding changes to {all|files}'],
  [`git (?:checkout|switch)${having('--|\\.|-f|--force|--discard-changes')}`, 'discarding uncommitted changes'],
  [`git (?:branch|tag)${having('-[a-z]*[dD][a-z]*|--delete')}`, 'deleting {all|a branch or tag} from git'],
  ['git stash (?:drop|clear)', 'deleting stashed changes'],
  ['git worktree remove', 'deleting the worktree {all|}'],
  [`git (?:rebase|filter-branch|filter-repo)|git commit${having('--amend')}`, 'rewriting git history'],
  ['git commit', 'committing changes'],
  [`${installer} publish|${runner} (?:deploy|release)\\S*|twine upload|(?:docker|gem) push`, 'publishing a release'],
  [`${installer} (?:uninstall|remove|rm|purge)`, 'uninstalling {all|packages}'],
  [`(?:${runner}|${builder}) clean`, 'deleting build output'],
  ['gh pr merge', 'merging a pull request'],
  ['gh \\S+ delete', 'deleting something on GitHub'],
  ['gh (?:pr|issue|release|repo) (?:create|edit|close|comment|review)', 'posting to GitHub'],
  ['(?:docker|podman)(?: \\S+)? (?:rm|rmi|prune|down)', 'removing containers or their data'],
  ['kubectl delete|helm uninstall|(?:terraform|tofu|pulumi) destroy', 'deleting deployed resources'],
  ['kubectl apply|helm (?:install|upgrade)|(?:terraform|tofu) apply', 'changing deployed resources'],
  ['dropdb|(?:psql|mysql|sqlite3)(?=.*\\b(?:drop|DROP|delete|DELETE|truncate|TRUNCATE)\\s)', 'deleting database data'],
  [`curl${having('(?:-X ?|--request[ =])DELETE')}`, 'sending a delete request to {host|a server}'],
  [
    `(?:curl|wget)${having('-[dFT]\\S*|--(?:data|form|json|upload|post)\\S*|(?:-X ?|--request[ =])P[A-Z]+')}`,
    'sending data to {host|a server}',
  ],
  [`${runner} \\S*(?:drop|delete|destroy|reset|wipe|purge)\\S*`, 'running the {matched|destructive} script'],
  ['ssh|scp|sftp', 'working on another computer'],
];

const plain: Entry[] = [
  [`(?:${runner}|${builder}) (?:test\\S*|t|nextest)|(?:node|tsx)${having('--test')}`, 'running the tests'],
  ['pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest|playwright test|cypress run', 'running the tests'],
  [`tsc|mypy|pyright|cargo check|${runner} type-?check`, 'checking types'],
  [
    `${runner} (?:format|fmt)\\S*|${builder} (?:fmt|format)|black|gofmt|rustfmt|(?:ruff|biome) format`,
    'formatting the code',
  ],
  [
    `(?:eslint|biome|ruff|prettier|rubocop|${runner} lint)${having('--fix|--write|-w|-a')}`,
    'fixing lint and formatting',
  ],
  [
    `${runner} lint\\S*|eslint|biome|ruff|prettier|flake8|pylint|rubocop|shellcheck|cargo clippy|go vet`,
    'linting the code',
  ],
  [
    `(?:${runner}|${builder}|vite|next) (?:build\\S*|compile|package)|make$|cmake|ninja|webpack`,
    'building the project',
  ],
  [`${runner} (?:dev|start|serve)|vite$|next dev|uvicorn|flask run|http\\.server`, 'starting the app'],
  [`pip3? install${having('-r|-e')}|npm ci|yarn$|uv sync|go mod (?:download|tidy)`, 'installing dependencies'],
  [`${installer} (?:install|i|add|get|require)`, 'installing {all|dependencies}'],
  [`${node} run|make|just`, 'running the {first|default} script'],
  ['git status', 'checking what has changed'],
  ['git diff', 'reviewing the changes'],
  ['git (?:log|reflog|shortlog)', 'reading the git history'],
  ['git show', 'looking at {first|the last commit}'],
  ['git blame', 'checking who changed {last|a file}'],
  ['git add', 'staging {all|changes}'],
  [`git (?:checkout|switch)${having('-[bc]')}`, 'creating the branch {first|}'],
  ['git (?:checkout|switch)', 'checking out {all|a branch}'],
  ['git branch(?: -[arv]+| --show-current| --list)*$', 'listing branches'],
  ['git stash(?:$| push| -\\S+)', 'stashing uncommitted changes'],
  ['git stash (?:pop|apply)', 'restoring stashed changes'],
  ['git fetch', 'fetching from {first|the remote}'],
  ['git pull', 'pulling from {first|the remote}'],
  ['git merge', 'merging {first|a branch}'],
  ['git clone', 'cloning from {host|another repository}'],
  ['gh (?:pr|issue|run) (?:view|list|diff|checks|status)', 'reading from GitHub'],
  ['rg --files|git ls-files', 'listing files'],
  ['grep|egrep|rg|ag|git grep', 'searching for “{first|text}”'],
  ['find', 'finding files in {first|this folder}'],
  ['ls|tree|dir', 'listing {all|this folder}'],
  ['(?:cat|less|bat|nl|head|tail)(?= )', 'reading {all|input}'],
  ['sed -n', 'reading part of {rest|the input}'],
  ['wc', 'counting the contents of {all|the input}'],
  ['diff|cmp', 'comparing {all|files}'],
  ['mkdir', 'creating the folder {all|}'],
  ['touch', 'creating or touching {all|a file}'],
  ['cp|rsync', 'copying {sources|files} to {last|another place}'],
  ['ln', 'linking {last|a file}'],
  ['curl|wget', 'fetching from {host|a server}'],
  ['docker(?: buildx| compose)? build', 'building a container image'],
  ['docker(?:-| )compose up|docker run', 'starting containers'],
  ['ps|pgrep|lsof', 'listing processes'],
  ['which|type|command -v', 'looking for {all|a program}'],
  ['(?:\\S+ (?:--version|-V)|(?:node|npm|ruby|php) -v|go version)$', 'checking the version of {program|a program}'],
  [`${interpreter}${having('-[ce]?|--eval')}`, 'running inline {program|} code'],
  ['(?:python[\\d.]*|node|tsx|ruby|perl|php|(?:ba|z)?sh)(?= )', 'running {first|a script}'],
  ['(?:ba|z)?sh', 'running its input as a shell script'],
];

const aside: Entry[] = [
  ['sleep|wait', 'waiting'],
  ['echo|printf|cat', 'printing text'],
  ['pwd', 'checking the current folder'],
  ['export|set|unset|source|\\.|true|false|:|exit|test|\\[\\[?|read', 'setting up the shell'],
];

export const knownCommands = Object.entries({ grave, plain, aside }).flatMap(([weight, entries]) =>
  entries.map(([start, phrase]) => ({
    start: new RegExp(`^(?:${start})(?= |$)`, 's'),
    phrase,
    weight: weight as Weight,
  })),
);

/** Words that run the command after them, with their own options. */
export const wrapper = new RegExp(
  `^(?:${[
    '\\w+=\\S*|if|then|else|elif|do|while|until|!|\\{|time(?: -p)?|nohup|exec|builtin|setsid|command(?! -v)',
    '(?:sudo|doas|env|nice|stdbuf|watch|xvfb-run|xargs|npx|bunx|uvx)(?: -[unIPLpd] \\S+| -\\S+)*',
    'timeout(?: -[sk] \\S+| -\\S+)* \\S+',
    `(?:uv|poetry|pipenv) run|(?:bundle|${node}) (?:exec|dlx)(?: --)?|python[\\d.]* -m`,
  ].join('|')})(?= )`,
);

/** Programs that, after a pipe, only shape the output of what came before. */
export const filter = /^(?:head|tail|grep|egrep|rg|sort|uniq|wc|cut|tr|cat|less|nl|sed|jq|column)$/;

/** Options that name the folder or package in which a program works. */
export const placeOptions = new Map([
  ['git', ['-C']],
  ['make', ['-C']],
  ['npm', ['--prefix', '-w', '--workspace']],
  ['pnpm', ['-C', '--dir', '--filter', '-F']],
  ['yarn', ['--cwd', 'workspace']],
  ['bun', ['--cwd']],
  ['cargo', ['-p', '--package']],
]);

/** Options whose value is the next word, and so is not an operand. */
export const valueOptions = new Map([
  ['head', /^-[nc]$/],
  ['tail', /^-[nc]$/],
  ['grep', /^-[ABCm]$/],
  ['rg', /^-[ABCmgt]$|^--(?:glob|type)$/],
  ['tree', /^-[LI]$/],
  ['find', /^-\w+$/],
  ['mkdir', /^-m$/],
]);
