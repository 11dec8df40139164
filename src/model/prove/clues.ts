/** The prefix of an output line that names a host blocked by Codex's network proxy. */
export const REFUSAL_MARK = "Codex's proxy refused: ";

const anyOf = (...forms: string[]): RegExp => new RegExp(forms.join('|'), 'i');

const REFUSED = anyOf(
  'read-?only',
  'permission denied|access (is )?denied|not permitted',
  '\\bE(ROFS|ACCES|PERM)\\b',
  "(not|n't) writ(e?able)|unwritable|no write (access|permission)",
  "(cannot|can't|could ?n[o']t|unable to|failed to) \\S*(create|write|open|lock|make|save|initialize|remove|rename|copy)",
  'mkdir',
);
const ABSENT = anyOf('no such file', '\\bENOENT\\b', "not found|(not|n't) (find|exist|read)|nonexistent");
const DENIED_CALL = anyOf('not permitted', '\\bEPERM\\b');
const SOCKET = anyOf('listen|bind|socket|spawn|\\bserve|\\bport\\b|connect|dial');
const NO_SOCKET = anyOf("(cannot|can't|could ?n[o']t|unable to|failed to) (bind|listen|(create|open) (a )?socket)");
const UNREACHED = anyOf(
  'resolve (host|proxy|address)|name resolution|name or service not known|nodename nor|no such host|unknown ?host',
  'getaddrinfo|dns error|\\bE(AI_AGAIN|NOTFOUND|NETUNREACH|CONNREFUSED)\\b',
  "(cannot|can't|could ?n[o']t|unable to|failed to) (connect|establish)|connection (refused|failed)",
  'network is unreachable|fetch failed|connect EPERM|dial (tcp|udp)',
);
const UNANSWERED = anyOf('connection refused|ECONNREFUSED');
/** Matches errors about creating a file or a temp folder. In both cases, the parent folder must become writable. */
const FILE_CALL = anyOf(
  'touch|\\bopen\\b|cannot create (/|regular)|\\w*sh: (line )?\\d',
  'mk[ds]?temp| at path ',
  '^[./~][^:]*: read-only',
);
const COLOR = anyOf('colou?r|\\bansi\\b|\\\\(x1b|u001b|033|e)\\[');
const DOWNLOAD = anyOf('download|fetch|updating|transfer');
/** Matches lines to ignore even if they contain error words: stack frames and the names of passed tests. */
const NO_ERROR = /^\s*(at |File "|from \S+:\d+|[✓✔√] |ok |# Subtest: |--- PASS|=== RUN )|(\.\.\. ok|PASSED.*)$/;
const UNIX_SOCKET = anyOf(
  '/[\\w.-]*\\.(sock(et)?|pipe)\\b|unix[ -]?(domain )?socket|\\b(listen|dial) unix|AF_UNIX',
  'forkserver|multiprocessing/connection|process_?singleton',
);
const NO_PROGRAM =
  /(?<![\w./-])([\w.+-]+)['’"]?: (?:(?:command |executable file )?not found(?!:)|no such file)|command not found: ([\w.+-]+)/gi;
/** Matches errors about devices, logins or timeouts. The sandbox may be the cause even if no permission would help. */
const ABOUT_MACHINE = anyOf('device|driver|token|credential|authenticat|log ?in|keyring|owner|timed? ?out|unavailable');

/** Things that a command may need and no sandbox setting can provide, such as a GPU, with the errors that show them. */
const BEYOND_GRANTS: [sign: RegExp, need: string][] = [
  [
    anyOf('/dev/(nvidia|dri|kvm|kfd|fuse|snd|video|bus|tty[A-Z])', 'nvidia-smi|no cuda|cuda.*(device|driver)'),
    'a device, such as a GPU',
  ],
  [anyOf('bad owner or permissions'), "the true owner of ssh's files, which the sandbox masks"],
  [anyOf('token .*is invalid'), 'a login that it checks online, or keeps in your keyring'],
  [anyOf('uv_interface_addresses|getifaddrs|netlinkrib'), "this machine's list of network interfaces"],
  [
    anyOf(UNANSWERED.source, 'docker(\\.sock| daemon)|is the server running'),
    'a server outside the command, such as your own database or one that another command left running',
  ],
];

/** Rewrites a line of macOS's sandbox log, such as `(node) file-write-create /a/b`, as an ordinary error message. */
function asErrorLine(line: string): string {
  const [, operation, target = ''] = /^\(.+?\) (file-read|file-write|network)[\w*-]* ?(.*)/.exec(line) ?? [];
  if (operation === undefined) return line;
  if (operation !== 'network') return `"${target}": ${operation === 'file-read' ? 'not found' : 'read-only'}`;
  if (/mDNSResponder|^(remote:)?\*:(80|443)$/.test(target)) return 'network is unreachable';
  // Ignore system sockets such as syslog's. Nearly every program tries them, and works without them.
  if (/^(\/private)?\/var\/run\//.test(target)) return '';
  return target.startsWith('/') ? 'cannot open a socket: AF_UNIX' : 'cannot open a socket';
}

/** The characters at which a path with no quotes is taken to end. */
export const ENDS_PATH = /[\s'"`‘’“”:,;()[\]]/;
/** Matches quoted text. An apostrophe inside a word, as in `Bob's notes`, does not end the quote. */
const QUOTED = /(?<!\w)['"`‘“]((?:[^'"`‘’“”]|(?<=\w)['’](?=\w)){1,1000})['"`’”](?!\w)/g;
const BARE_PATH = /(?<=^|[\s=([]|file:\/\/)(?:~|\.\.?|\.[\w-]+)?\/(?!\/)(?:[^\s'"`:,;()[\]]|\b'\b)+/g;
/** Matches an unquoted path that contains spaces. It must end at a colon, a bracket or the end of the line. */
const SPACED_PATH = /(?<=^|\s)(?:~|\.\.?)?\/[^\s":]+(?: [^\s'":/(][^\s":]*)+(?=: | \(|$)/g;
/** Matches an unquoted file name in an error, such as `.env` in `cat: .env: Permission denied`. */
const BARE_NAME = /(?<=: |open |create )[\w.][\w./-]*(?=: [A-Za-z]| \()/g;

const HOST_FORMS = [
  /\b[a-z][a-z+]*:\/\/(?:[^\s/@]*@)?([\w.-]+)/gi,
  /(?:host(?:name| address| name)?|address|lookup|EAI_AGAIN|ENOTFOUND|connect to|UnknownHostException)[:= ]+['"‘]?([\w-]+(?:\.[\w-]+)+|localhost)/gi,
  /\b(\d+\.\d+\.\d+\.\d+|localhost)(?=:\d| port|['"], )/gi,
];

const MAX_LINE = 2000;
const NEARBY_LINES = 4;

export const linesOf = (output: string): string[] => output.split(/[\r\n]+/).map((line) => line.slice(0, MAX_LINE));

function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(QUOTED)].map(([, inner = '']) => inner);
  // The text before the first colon is dropped, since it is usually the name of the program.
  const said = line.replace(QUOTED, ' ').replace(/^\S+: (line )?(\d+: )?(?=.*[/:])/, ': ');
  const spaced = (said.match(SPACED_PATH) ?? []).filter((path) => / .*\//.test(path));
  const bare = spaced.reduce((rest, path) => rest.replace(path, ''), said).match(BARE_PATH) ?? [];
  const paths = [...quoted, ...spaced, ...bare.map((path) => path.replace(/(?<=\w)\.$/, ''))];
  return (paths.length > 0 ? paths : (said.match(BARE_NAME) ?? [])).filter((path) => !path.includes('://'));
}

const hostsIn = (line: string): string[] =>
  HOST_FORMS.flatMap((form) => [...line.matchAll(form)].map(([, name = '']) => name.toLowerCase().replace(/\.$/, '')));

/** Reads the clues in a command's output. The last errors come first, since earlier ones are often only warnings. */
export function cluesIn(output: string, args: readonly string[]) {
  const lines = linesOf(output).map(asErrorLine);
  const where = (test: (line: string) => boolean): number[] =>
    lines.flatMap((line, index) => (test(line) && !NO_ERROR.test(line) ? index : [])).reverse();
  // Finds paths or hosts in the error lines, or else in nearby lines, or else in the command's arguments.
  const named = (complaints: number[], find: (line: string) => string[]): string[] => {
    const own = complaints.map((index) => find(lines[index] ?? ''));
    const nearby = complaints
      .filter((_, at) => !own[at]?.length)
      .flatMap((index) => lines.slice(Math.max(0, index - NEARBY_LINES), index + NEARBY_LINES))
      .flatMap((line) => (NO_ERROR.test(line) ? [] : find(line)));
    const found = [...own.flat(), ...nearby];
    return [...new Set(found.length > 0 || complaints.length === 0 ? found : args.flatMap(find))];
  };
  const isLocal = (line: string): boolean => NO_SOCKET.test(line) || (DENIED_CALL.test(line) && SOCKET.test(line));
  const refusedHosts = lines.flatMap((line) => (line.startsWith(REFUSAL_MARK) ? line.slice(REFUSAL_MARK.length) : []));
  const unreached = where((line) => UNREACHED.test(line));
  const refusals = where((line) => REFUSED.test(line) && !isLocal(line) && !UNREACHED.test(line));
  // "Not permitted" with no path suggests a socket, since nothing else in the Linux sandbox fails that way.
  const isBareDenial = (line: string): boolean => DENIED_CALL.test(line) && !line.includes('/');
  const denials = where((line) => isLocal(line) || isBareDenial(line));
  const unreachedHosts = named(unreached, hostsIn).filter((name) => name !== '0.0.0.0');
  // Also look for `open(` in the two lines above, since Python prints the failing call before the error.
  const isAboutFile = (index: number): boolean =>
    FILE_CALL.test(lines[index] ?? '') ||
    lines.slice(Math.max(0, index - 2), index).some((line) => line.includes('open('));
  const notFound = where((line) => ABSENT.test(line));
  return {
    /** Paths that the command could not write or open, as it spelt them. */
    refused: named(refusals, pathsIn),
    /** The `refused` paths that are known to be files. Any other path that does not exist may be a folder. */
    files: refusals.flatMap((index) => (isAboutFile(index) ? pathsIn(lines[index] ?? '') : [])),
    /** Paths that the command did not find, either because they do not exist or because the sandbox hides them. */
    absent: named(notFound, pathsIn),
    /** Programs that a shell did not find. */
    programs: lines.flatMap((line) => [...line.matchAll(NO_PROGRAM)].map(([, name, last = '']) => name ?? last)),
    lacksFile: notFound.length > 0,
    /** Python did not find a module, as when the wrong Python runs. */
    lacksModule: output.includes('No module named'),
    mentionsColor: where((line) => COLOR.test(line)).length > 0,
    /** The command was not allowed to open a socket or a port. */
    local: denials.length > 0,
    unixSocket: denials.some((index) =>
      UNIX_SOCKET.test(lines.slice(Math.max(0, index - 2 * NEARBY_LINES), index + 1).join()),
    ),
    /** The command could not reach another host. */
    network: unreached.length > 0,
    /** A git command failed with no output, as it does when it cannot lock the index. */
    silentGit: output.trim() === '' && /^git(\s|$)/.test(args[0] ?? ''),
    /** A connection was refused. In the sandbox, that means that nothing listens on the command's private localhost. */
    unanswered: lines.some((line) => UNANSWERED.test(line)),
    /** Hosts that the command tried to download from. */
    downloads: [...new Set(lines.filter((line) => DOWNLOAD.test(line)).flatMap(hostsIn))],
    hosts: [...new Set([...refusedHosts, ...unreachedHosts])],
  };
}

/** What a failed command's output says went wrong. The output is untrusted, so each clue is only a guess. */
export type Clues = ReturnType<typeof cluesIn>;

const errorLines = (output: string): string[] => linesOf(output).filter((line) => !NO_ERROR.test(line));

/** What a failed command seems to need that Codex cannot grant, if anything. */
export function needBeyondGrants(output: string): string | undefined {
  const lines = errorLines(output);
  return BEYOND_GRANTS.find(([sign]) => lines.some((line) => sign.test(line)))?.[1];
}

/** Whether the command seems to fail on its own: it printed output, but no file, network or machine error. */
export function seemsToFailByItself(output: string): boolean {
  const signs = [REFUSED, ABSENT, UNREACHED, ABOUT_MACHINE];
  return output.trim() !== '' && !errorLines(output).some((line) => signs.some((sign) => sign.test(line)));
}
