import { createHash } from 'node:crypto';

const [LOWER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', '0123456789'];
const UPPER = LOWER.toUpperCase();
const ALPHABETS = {
  hex: `${DIGITS}abcdef`,
  HEX: `${DIGITS}ABCDEF`,
  any: LOWER + UPPER + DIGITS,
  low: LOWER + DIGITS,
  UP: UPPER + DIGITS,
  abc: LOWER,
  num: DIGITS,
  b32: `${UPPER}234567`,
  b64: `${LOWER}${UPPER}${DIGITS}+/`,
  url: `${LOWER}${UPPER}${DIGITS}-_`,
  pw: `${LOWER}${UPPER}${DIGITS}!#%&*^`,
};
const WORDS = 'acorn bishop canyon dolphin ember falcon glacier harbor ivory jungle kettle lantern meadow nectar'.split(
  ' ',
);

/** Fills each `<KIND:LENGTH>` of a form from the seed, so that the repository holds nothing like a token. */
function fill(form, seed) {
  const values = [];
  const text = form.replace(/<(\w+):(\d+)>/g, (_, kind, length) => {
    const bytes = [
      ...createHash('shake256', { outputLength: Number(length) })
        .update(`${seed} ${values.length} ${form}`)
        .digest(),
    ];
    const pick = (from) => bytes.map((byte) => from[byte % from.length]);
    const plain = kind === 'words' ? pick(WORDS).join(' ') : pick(ALPHABETS[kind] ?? ALPHABETS.hex).join('');
    values.push(kind === 'uuid' ? plain.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : plain);
    return values.at(-1);
  });
  return { text, values };
}

const quoted = JSON.stringify;
const list = (line) =>
  `[${line
    .split(' ')
    .map((word) => quoted(word.replaceAll('␣', ' ')))
    .join(', ')}]`;
const pair = (line) => line.replace(/^(\S+) (.*)$/, (_, name, value) => `${name} = ${quoted(value)}`);
const server = (name) => `[mcp_servers.${name}]\n`;

/** How a line becomes TOML in each place. In arguments, `␣` is a space inside one. */
const PLACES = {
  variable: (line, name) => `${server(name)}command = "srv"\nenv.${pair(line)}`,
  header: (line, name) => `${server(name)}url = "http://127.0.0.1:9/mcp"\nhttp_headers = { ${pair(line)} }`,
  arguments: (line, name) => `${server(name)}command = "srv"\nargs = ${list(line)}`,
  url: (line, name) => `${server(name)}url = ${quoted(line)}`,
  hook: (line) => `[[hooks.Stop]]\nhooks = [{ type = "command", command = ${quoted(line)} }]`,
  comment: (line, name) => `${server(name)}# ${line}\ncommand = "srv"`,
  provider: (line, name) => `[model_providers.${name}]\nname = "A provider"\n${line}`,
  table: (line) => line.replaceAll('⏎', '\n'),
};

const SECRET_FORMS = {
  variable: `
    GITHUB_PERSONAL_ACCESS_TOKEN ghp_<any:36>
    BW_SESSION <b64:86>==
    SEED_PHRASE <words:12>
    WALLET <words:24>
    AUTH_HEADER Token <hex:40>
    DSN root:<any:14>@tcp(h)/db
    MYSQL root:<pw:14>@tcp(db:3306)/app?parseTime=true
    CONNECTION Server=db; User Id=sa; Password = <any:14>; Encrypt=true
    STORAGE DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=<b64:86>==;EndpointSuffix=core.windows.net
    DATABASE_URL postgresql://app:<pw:16>@db.example.com:5432/app
    CACHE redis://:<any:20>@cache.example.com:6379
    MONGO mongodb+srv://app:<url:18>@cluster0.example.net/app?retryWrites=true
    ORACLE jdbc:oracle:thin:scott/<abc:9>@db:1521/app
    JDBC jdbc:postgresql://db/app?user=me&password=<abc:10>
    SENTRY https://<hex:32>@o12.ingest.example.io/34
    SLACK https://hooks.example.com/services/T<UP:8>/B<UP:8>/<any:24>
    DISCORD https://example.com/api/webhooks/123456789012345678/<url:68>
    DB_PASSWORD <abc:8>
    SMTP_PASS <abc:4> <abc:4> <abc:4> <abc:4>
    DOOR_PASSWORD <num:8>
    GPG_PASSPHRASE <words:4>
    AWS_ID AKIA<b32:16>
    AWS_OTHER <b64:40>
    TELEGRAM <num:10>:<url:35>
    TELEGRAM_API_HASH <hex:32>
    SIGNER 0x<hex:64>
    TOTP <b32:32>
    ACCOUNT <uuid:32>
    LICENCE K7A<UP:2>-<UP:5>-<UP:5>-<UP:5>-<UP:5>
    GROQ gsk_<any:52>
    DD_APP <hex:40>
    UPPER <HEX:32>
    LOWER <low:25>
    LETTERS <abc:40>
    LOGIN <pw:24>
    MAIL SG.<url:22>.<url:43>
    REFRESH 1//0g<url:60>
    SERVICE_ROLE eyJ<url:30>.eyJ<url:60>.<url:43>
    ENTRA <any:3>8Q~<url:34>
    MCP_HEADERS {"Authorization": "Bearer ntn_<any:40>", "Version": "2022-06-28"}
    SETTINGS {"host":"db","login":"<any:24>"}
    OTLP x-team=<any:22>,x-dataset=app
    JAR sid=<url:32>; theme=dark
    OPTIONS --verbose --licence <any:28>
    PEM -----BEGIN PRIVATE KEY-----<b64:64>-----END PRIVATE KEY-----`,
  header: `
    Authorization Bearer <url:40>
    Authorization Basic <b64:28>
    Authorization <abc:10>
    X-API-Key <hex:32>
    X-Team <any:9>7
    X-Version <hex:24>
    Cookie session=<url:40>; theme=dark
    CF-Access-Client-Secret <hex:64>
    Ocp-Apim-Subscription-Key <hex:32>
    User-Agent app/1.0 <any:32>`,
  arguments: `
    -y server <uuid:32>
    -y server start napi_<low:64>
    -y server <hex:40>
    mcp-remote https://example.com --headers X-API-Key <hex:40>
    mcp-remote https://example.com --headers X-API-Key <abc:8>
    mcp-remote https://example.com --header Authorization:Bearer␣<url:30>
    mcp-remote https://example.com --header X-Team:␣<low:8>1
    mcp-remote https://example.com/s/<any:32>/sse
    curl -u me:<any:20>
    curl --user me:<abc:8>
    run -e DB_PASSWORD=Ab&<any:12> image
    run -e DB_PASSWORD=<words:4> image
    run -e OTHER=<any:32> image
    --api-key <abc:12>
    --password=<pw:14>
    --figma=figd_<url:40>
    -k <any:32>
    --profile <uuid:32>
    mysql -u root -p<abc:9> app
    redis-cli -h cache -a <abc:9>
    --config {"key":"<abc:10>"}
    --config <b64:60>==
    postgresql://me:<abc:9>@localhost/dev
    --from git+https://<hex:40>@github.com/acme/server
    --from git+https://oauth2:glpat-<url:20>@gitlab.com/acme/server
    -c TOKEN=<abc:10>␣exec␣server`,
  url: `
    https://example.com/u/<uuid:32>/sse
    https://example.com/bot1:<url:35>/send
    https://example.com/mcp?ak=<any:32>
    https://example.com/mcp?a=1&apiKey=<abc:10>&b=2
    https://example.com/mcp?<hex:32>
    https://example.com/mcp#<any:32>
    https://example.com/api/mcp/s/<b64:64>==/mcp
    https://example.com/v3/<hex:32>
    https://example.com/fc-<hex:32>/v2/mcp
    https://example.com/f?sv=2024-01-01&sig=<any:20>%2B<any:20>%3D
    https://<hex:32>.m.example.net/mcp
    https://me:<abc:9>@example.com/mcp
    https://raw.githubusercontent.com/acme/app/main/a.json?token=<UP:29>`,
  hook: `
    curl -fsS https://example.com/ping/<uuid:32>
    curl -H 'X-Team: <low:9>1' https://example.com
    curl -H "Authorization: token <hex:40>" https://example.com
    curl -u me:<pw:20> https://example.com
    curl -d "user=<low:30>&message=done" https://example.com
    curl --data '{"to":"<any:30>"}' https://example.com
    DB_PASSWORD=Ab&<any:12> ./report
    export PGPASSWORD='<words:3>'; psql
    sshpass -p <abc:9> ssh build
    echo <any:32> | docker login --password-stdin
    ./report "\${TOKEN:-<any:32>}"
    $env:API_KEY = "<abc:12>"; ./report.ps1`,
  comment: `
    old key gsk_<any:52>
    <hex:32>
    was <uuid:32>, until May.
    the staging one (<any:40>)
    password is <abc:7>42
    password: <pw:12>
    env = { SERVICE = "<any:30>" }
    args = ["--token", "<abc:10>"]
    http_headers = { X-Team = "<low:8>1" }
    export SERVICE=<b64:40>
    see https://example.com/invite/<any:24>`,
  provider: `
    env_key = "a<hex:31>"
    env_key = "sk-proj-<url:48>"
    env_http_headers = { X-Key = "k<any:31>" }
    experimental_bearer_token = "<abc:10>"
    http_headers = { api-key = "<hex:32>" }
    query_params = { code = "<url:54>" }
    base_url = "https://example.com/<any:32>/v1"
    auth = { command = "echo", args = ["<any:32>"] }
    env_key_instructions = "Ours is <any:32> for now"`,
  table: `
    [mcp_servers.named]⏎url = "http://127.0.0.1:9"⏎bearer_token_env_var = "t<any:39>"
    [mcp_servers.listed]⏎command = "srv"⏎env_vars = ["HOME", "k<hex:31>"]
    [mcp_servers.signed]⏎url = "http://127.0.0.1:9"⏎oauth = { client_id = "app", client_secret = "<abc:12>" }
    [shell_environment_policy.set]⏎DEPLOY = '<any:32>'
    [otel.exporter.otlp-http]⏎endpoint = "http://127.0.0.1:9"⏎protocol = "json"⏎headers = { x-team = "<any:22>" }
    [agents.helper]⏎description = """⏎Sign in with <any:32>⏎and go on."""`,
};

const HARMLESS_FORMS = {
  variable: `
    GOOGLE_APPLICATION_CREDENTIALS /a/b.json
    GOOGLE_APPLICATION_CREDENTIALS C:\\Users\\me\\keys\\app-<hex:12>.json
    SSH_PRIVATE_KEY ~/.ssh/id_ed25519
    TOKEN_FILE /run/secrets/token
    JIRA_PROJECT_KEY ENG
    AUTH_URL https://login.example.com/oauth2/authorize
    TOKEN_ENDPOINT https://login.microsoftonline.com/<uuid:32>/oauth2/v2.0/token
    AUTH_MODE oauth
    DATABASE_URL postgresql://postgres@localhost/dev
    DATABASE_URL postgresql://app:\${DB_PASSWORD}@localhost/dev
    GITHUB_TOKEN $(gh auth token)
    GITHUB_TOKEN \${GITHUB_TOKEN}
    API_KEY op://Work/Docs/credential
    API_KEY YOUR_API_KEY
    API_KEY_NAME DOCS_API_KEY
    MAX_TOKENS 128000
    TOKEN_TTL 3600
    USE_AUTH true
    MODEL Qwen/Qwen3-235B-A22B-Instruct-2507-FP8
    MODEL us.anthropic.claude-3-5-sonnet-20241022-v2:0
    MODEL qwen2.5-coder:32b-instruct-q4_K_M
    GIT_COMMIT <hex:40>
    IMAGE ghcr.io/acme/server@sha256:<hex:64>
    DATA /var/lib/app/<uuid:32>/data
    DATA /Users/me/Library/Application Support/App/<uuid:32>/state
    PATH /nix/store/<low:32>-nodejs-22.1.0/bin:/usr/bin
    AWS_REGION ap-southeast-2
    CHAT_ID -100<num:10>
    NODE_OPTIONS --max-old-space-size=4096 --enable-source-maps
    TARGET x86_64-unknown-linux-gnu
    TOOLS createPullRequest,listWorkflowRuns,getFileContents
    EMAIL first.last@example.com`,
  header: `
    Accept application/json, text/event-stream
    X-Region us-east-1
    X-MCP-Toolsets repos,issues,pull_requests
    Notion-Version 2022-06-28
    X-Team platform
    HTTP-Referer https://example.com/app
    Authorization Bearer \${DOCS_TOKEN}`,
  arguments: `
    -y @modelcontextprotocol/server-filesystem@2025.8.21 /home/me/src
    -y @upstash/context7-mcp@latest
    awslabs.aws-documentation-mcp-server@latest
    --from git+https://github.com/acme/server@<hex:40> server
    --from git+ssh://git@example.com/acme/server.git
    -y github:acme/server#<hex:40>
    --rev <hex:40>
    run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN ghcr.io/github/github-mcp-server
    run -u 1000:1000 -p 8080:80 mcp/fetch@sha256:<hex:64>
    run ghcr.io/acme/server:sha-<hex:7>
    run --mount type=bind,src=/srv/<uuid:32>,dst=/data image
    --user-data-dir=/tmp/profile-<any:12>
    --api-key-env DOCS_API_KEY --sort-key name --auth oauth
    --key ./certs/client.pem
    postgresql://postgres@localhost/dev
    --header Authorization:\${AUTH_HEADER}
    -H tcp://127.0.0.1:2375`,
  url: `
    https://example.com/mcp?toolsets=repos,issues&read_only=true
    https://acme-prod-eastus2.openai.example.com/openai/v1?api-version=2025-04-01-preview
    https://<low:10>.execute-api.us-east-1.example.com/prod/mcp
    https://example.com/v1/projects/<uuid:32>/mcp
    https://mcp.example.com/mcp?project_ref=<abc:20>
    https://raw.githubusercontent.com/acme/app/<hex:40>/server.json`,
  hook: `
    GITHUB_TOKEN=$(gh auth token) ./report
    curl -H "Authorization: Bearer $DOCS_TOKEN" -H 'Content-Type: application/json' https://example.com
    curl -u "me:$PASSWORD" https://example.com
    python3 "$(git rev-parse --show-toplevel)/.codex/hooks/check_secrets.py"
    git diff --quiet commit <hex:40>
    ~/.cache/tools/<hex:32>/bin/lint --fix
    jq -r '.tool_input.command' >> ~/.codex/commands.log 2>&1`,
  comment: `
    pinned to <hex:40>
    fixed in <hex:7>, see https://github.com/acme/app/commit/<hex:40>
    Get a token at https://example.com/settings/tokens
    The password is stored in the keychain.
    Bearer tokens go in a variable: see bearer_token_env_var
    api_key = "<your key>"
    integrity sha512-<b64:86>==`,
  provider: `
    env_key = "AZURE_OPENAI_GPT4O_API_KEY"
    env_http_headers = { X-Key = "K8S_MCP_JWT" }
    query_params = { api-version = "2025-04-01-preview" }
    auth = { command = "gcloud", args = ["auth", "print-access-token"] }`,
  table: `
    [hooks.state."config.toml:stop:0:0"]⏎trusted_hash = "sha256:<hex:64>"
    [marketplaces.team]⏎source = "https://github.com/acme/plugins"⏎ref = "<hex:40>"
    [apps.connector_<hex:32>]⏎enabled = false
    [memories]⏎extract_model = "ft:gpt-5.5:acme:<any:12>"
    [mcp_servers.client]⏎url = "http://127.0.0.1:9"⏎oauth.client_id = "<uuid:32>"`,
};

/** Each form as a piece of TOML, with the values that were made for it. The pieces add up to one config. */
export function buildForms(forms, seed, prefix) {
  const lines = Object.entries(forms).flatMap(([place, text]) =>
    text
      .trim()
      .split(/\n */)
      .map((form) => ({ place, form })),
  );
  return lines.map(({ place, form }, index) => {
    const { text, values } = fill(form, seed);
    return { form: `${place}: ${form}`, toml: `${PLACES[place](text, `${prefix}${index}`)}\n`, values };
  });
}

export const secretForms = (seed) => buildForms(SECRET_FORMS, seed, 's');
export const harmlessForms = (seed) => buildForms(HARMLESS_FORMS, seed, 'h');

/** Half of a secret is a leak too, so any nine characters of it count. A short part beside a longer one is an id. */
export function leaks({ values }, output) {
  const longest = Math.max(...values.map(({ length }) => length));
  const secrets = values.filter(({ length }) => length > 10 || length === longest);
  return secrets.some((secret) => {
    const size = Math.min(9, secret.length);
    return [...secret.slice(size - 1)].some((_, start) => output.includes(secret.slice(start, start + size)));
  });
}
