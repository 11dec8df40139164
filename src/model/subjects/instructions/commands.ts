import { entriesAt, stringAt, type TomlValue } from '../../../toml/values.ts';
import { Failure } from '../../core/failure.ts';
import { onlyChecks, readMakefile, type ScriptKind, type Scripts } from './scripts.ts';

/** Read access to a repository. All paths are relative to its top folder. */
export interface Repository {
  /** The names in a folder, or none if it is missing. */
  namesIn(folder: string): string[];
  /** Returns an empty string for a file that is missing or cannot be read. */
  read(path: string): string;
  hasProgram(name: string): boolean;
}

/** The kinds of command that AGENTS.md lists, each with its usual npm script or make target names. */
const JOBS = {
  Install: /^(setup|bootstrap|deps)$/,
  Build: /^(build|compile)$/,
  Run: /^(dev|start|run|serve)$/,
  Test: /^(tests?|e2e)$/,
  Lint: /^(lint|vet|check|typecheck|types?)$/,
  Format: /^(format|fmt)$/,
};

export type Job = keyof typeof JOBS;
export const JOB_ORDER = Object.keys(JOBS) as Job[];

/** The kinds of command that verify a change and then exit. Build is first, as tests often need it. */
const CHECKING_JOBS: Job[] = ['Build', 'Test', 'Lint'];

export interface RepositoryCommand {
  job: Job;
  command: string;
}

function fixed(commands: Partial<Record<Job, string | false>>): RepositoryCommand[] {
  return JOB_ORDER.flatMap((job) => (commands[job] ? { job, command: commands[job] } : []));
}

/**
 * Builds commands such as `make test` from script names. Names with unusual characters are skipped, since the command
 * ends up in the model's prompt or in a shell.
 */
function named(runner: string, scripts: Scripts, kind: ScriptKind): RepositoryCommand[] {
  const usable = [...scripts[kind].keys()].toSorted().flatMap((name) => {
    const stem = /^([a-z2]+)(?:[:_-][a-z\d]{1,12})?$/.exec(name)?.[1] ?? '';
    const job = JOB_ORDER.find((known) => JOBS[known].test(stem));
    const isUnfit = job && CHECKING_JOBS.includes(job) && !onlyChecks(scripts, kind, name, job === 'Lint');
    return job && !isUnfit ? { job, name, stem } : [];
  });
  return usable
    .filter(({ name, stem }) => name === stem || !usable.some((other) => other.name === stem))
    .map(({ job, name }) => ({ job, command: `${runner} ${name}` }));
}

function parseManifest(text: string): TomlValue | undefined {
  try {
    return JSON.parse(text.trim(), (_, value) => value ?? undefined);
  } catch {
    return undefined;
  }
}

function scriptsOf({ namesIn, read }: Repository): Scripts {
  // Skip the placeholder test script that `npm init` writes, which always fails.
  const scripts = entriesAt(parseManifest(read('package.json')), ['scripts']).flatMap(([name, text]) =>
    typeof text === 'string' && !text.includes('no test specified') ? [[name, text] as const] : [],
  );
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => namesIn('.').includes(name));
  return { node: new Map(scripts), ...readMakefile(makefile ? read(makefile) : '') };
}

function nodeCommands({ namesIn, read }: Repository, scripts: Scripts): RepositoryCommand[] {
  const manifest = parseManifest(read('package.json'));
  if (manifest === undefined) return [];
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(stringAt(manifest, ['packageManager']) ?? '')?.[1];
  const locked = namesIn('.').flatMap((name) => /^(pnpm|yarn|bun)(-lock\.yaml|\.lockb?)$/.exec(name)?.[1] ?? []);
  const manager = declared ?? locked[0] ?? 'npm';
  return [...fixed({ Install: `${manager} install` }), ...named(`${manager} run`, scripts, 'node')];
}

/** The tools that manage Python environments, each with its lock file and its install command. */
const PYTHON_MANAGERS = [
  ['uv', 'uv.lock', 'uv sync'],
  ['poetry', 'poetry.lock', 'poetry install'],
  ['pdm', 'pdm.lock', 'pdm install'],
  ['pipenv', 'Pipfile', 'pipenv install --dev'],
] as const;

const PYTHON_FILES =
  /^((pyproject|\.?ruff)\.toml|setup\.(py|cfg)|(tox|pytest)\.ini|(conftest|manage)\.py|Pipfile|.*requirements.*\.txt)$/;

function pythonCommands({ namesIn, read, hasProgram }: Repository): RepositoryCommand[] {
  const names = namesIn('.');
  const files = names.filter((name) => PYTHON_FILES.test(name));
  const settings = files.map((name) => `${name}\n${read(name)}`).join('\n');
  const venv = ['.venv', 'venv', 'env'].find((name) => namesIn(name).includes('pyvenv.cfg'));
  const [manager, , Install] =
    PYTHON_MANAGERS.find(
      ([name, lock]) =>
        (names.includes(lock) || (name === 'uv' && settings.includes('[tool.uv'))) && (hasProgram(name) || !venv),
    ) ?? [];
  const python = manager ? `${manager} run python` : venv ? `${venv}/bin/python` : 'python3';
  const mentions = (tool: string): boolean => new RegExp(`\\b${tool}\\b`).test(settings);
  const isInstalled = (tool: string): boolean => (venv ? namesIn(`${venv}/bin`).includes(tool) : hasProgram(tool));
  const run = (tool: string): string => (manager ? `${manager} run ${tool}` : `${python} -m ${tool}`);
  const uses = (tool: string): boolean => mentions(tool) && (manager !== undefined || isInstalled(tool));

  const tests = ['tests', 'test', '.'].find((folder) => namesIn(folder).some((name) => /^test.*\.py$/.test(name)));
  const isPackage = tests === '.' || namesIn(tests ?? '.').includes('__init__.py');
  const usesPytest = mentions('(py|conf)test') || (tests !== undefined && isInstalled('pytest'));
  const unittest = tests !== undefined && `${python} -m unittest${isPackage ? '' : ` discover -s ${tests}`}`;
  const ownRunner = names.includes('manage.py') && !mentions('pytest') && `${python} manage.py test`;
  return fixed({
    Install,
    Test: ownRunner || (usesPytest ? run('pytest') : unittest),
    Lint: uses('ruff') && `${run('ruff')} check${/^fix *= *true/m.test(settings) ? ' --no-fix' : ''}`,
    Format: uses('ruff') && `${run('ruff')} format`,
  });
}

/** The standard commands of Rust, Go and Java projects, such as `cargo test`. */
function compiledCommands({ namesIn, hasProgram }: Repository): RepositoryCommand[] {
  const has = (name: string): boolean => namesIn('.').includes(name);
  const [maven, gradle] = ['mvn', 'gradle'].map((name) => (has(`${name}w`) ? `./${name}w` : name));
  const usesGradle = namesIn('.').some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));
  const clippy: string | false = (hasProgram('cargo-clippy') || !hasProgram('cargo')) && 'cargo clippy';
  return [
    has('Cargo.toml') && { Build: 'cargo build', Test: 'cargo test', Lint: clippy, Format: 'cargo fmt' },
    has('go.mod') && { Build: 'go build ./...', Test: 'go test ./...', Lint: 'go vet ./...', Format: 'go fmt ./...' },
    has('pom.xml') && { Build: `${maven} compile`, Test: `${maven} test` },
    usesGradle && !has('pom.xml') && { Build: `${gradle} assemble`, Test: `${gradle} test` },
  ].flatMap((commands) => fixed(commands || {}));
}

function makeCommands(scripts: Scripts): RepositoryCommand[] {
  const commands = named('make', scripts, 'make');
  if (commands.some(({ job }) => job === 'Test')) return commands;
  // By GNU's convention, `make check` runs the tests.
  return commands.map((one) => (one.command === 'make check' ? { ...one, job: 'Test' } : one));
}

/** The build and test commands of a C or C++ project, other than named Makefile targets. */
function nativeCommands({ namesIn, read }: Repository, scripts: Scripts): RepositoryCommand[] {
  const names = namesIn('.');
  const made = makeCommands(scripts).map(({ job }) => job);
  const configured = names.find((name) => /^[\w-]*build[\w-]*$/.test(name) && namesIn(name).includes('CMakeCache.txt'));
  if (names.includes('CMakeLists.txt') && (configured || !made.includes('Test'))) {
    const folder = configured ?? 'build';
    const hasTests = /enable_testing|ctest|add_test|add_subdirectory\W+test/i.test(read('CMakeLists.txt'));
    return fixed({
      Build: `${configured ? '' : 'cmake -B build && '}cmake --build ${folder}`,
      Test: hasTests && `ctest --test-dir ${folder} --output-on-failure`,
    });
  }
  const [first] = scripts.make.keys();
  if (first === undefined)
    return names.includes('configure') ? fixed({ Build: './configure && make', Test: 'make check' }) : [];
  const goal = scripts.variables.get('.DEFAULT_GOAL')?.trim() ?? first;
  const builds = !/^(help|usage|install|(dist)?clean)$/.test(goal) && !JOB_ORDER.some((job) => JOBS[job].test(goal));
  return fixed({ Build: builds && !made.includes('Build') && onlyChecks(scripts, 'make', goal) && 'make' });
}

const MAX_FOR_TOOL = 12;

/** Infers a repository's commands (build, test and so on) from its files, without running anything. */
export function repositoryCommands(repository: Repository): RepositoryCommand[] {
  const scripts = scriptsOf(repository);
  const [node, python] = [nodeCommands(repository, scripts), pythonCommands(repository)];
  const compiled = compiledCommands(repository);
  // A Rust, Go or Java project, or one with Node or Python tests, gets CMake and plain `make` only if it has C files.
  // Without C, its first make target is seldom a build.
  const isNative = compiled.length === 0 && ![...node, ...python].some(({ job }) => job === 'Test');
  const hasC = repository.namesIn('.').some((name) => /\.c(c|pp)?$|^CMakeLists/.test(name));
  const native = isNative || hasC ? nativeCommands(repository, scripts) : [];
  return [native, makeCommands(scripts), node, python, compiled].flatMap((found) => found.slice(0, MAX_FOR_TOOL));
}

/** The commands that build, test and lint, in that order. */
export function commandsToTry(repository: Repository): RepositoryCommand[] {
  const manifest = repository.read('package.json');
  if (manifest !== '' && parseManifest(manifest) === undefined)
    throw new Failure('package.json is not valid JSON, so its scripts cannot be read.', 'Mend it, and run this again.');
  const commands = repositoryCommands(repository);
  return CHECKING_JOBS.flatMap((job) => commands.filter((one) => one.job === job));
}
