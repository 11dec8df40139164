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
    REDISCLI_AUTH <abc:10>
    PASSCODE <num:6>
    DB P@<abc:5>0
    WIFI_PSK <abc:12>
    VPN_PRE_SHARED_KEY <abc:9>
    SNMP_COMMUNITY <abc:9>
    TOTP_SEED <b32:16>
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
    PEM -----BEGIN PRIVATE KEY-----<b64:64>-----END PRIVATE KEY-----
    NEO4J_AUTH neo4j/<abc:9>
    TWILIO AC<hex:32>:<hex:32>
    MAILCHIMP <hex:32>-us21
    ZHIPU <hex:32>.<any:16>
    CLOUDINARY_URL cloudinary://<num:15>:<url:27>@demo
    HTTPS_PROXY http://DOMAIN\\me:<pw:12>@proxy:8080
    AMQP amqps://app:p%40<abc:8>@mq.example.com/vhost
    PG host=db user=app password=<abc:10> sslmode=require
    ODBC Driver={SQL Server};Server=db;Uid=me;Pwd={<abc:5> <abc:9>};
    KAFKA_JAAS PlainLoginModule required username="me" password="<abc:11>";
    JAVA_OPTS -Xmx1g -Djavax.net.ssl.keyStorePassword=<abc:10>
    WP_APP_LOGIN <any:4> <any:4> <any:4> <any:4> <any:4> <any:4>
    CARD_PIN <num:6>
    MFA_CODE <num:8>
    SESSION_ID <low:26>
    LARAVEL base64:<b64:43>=
    DJANGO django-insecure-<pw:50>
    AGE AGE-SECRET-KEY-1<UP:58>
    VAULT hvs.<url:90>
    SLACK_COOKIE xoxd-<any:30>%2F<any:30>%3D
    ASANA 2/<num:16>/<num:16>:<hex:32>
    NOSTR nsec1<low:58>
    BASIC me@example.com:<any:24>
    NTFY ntfy.example.com/<any:20>
    TOKEN_PATH <any:32>
    ADMIN_PASSWORD /<any:15>
    ADMIN_PASSWORD ~<pw:12>
    API_TOKEN your-<low:30>
    DBPASS <abc:10>
    SSHPASS <abc:10>
    RCLONE_CONFIG_PASS2 <abc:10>
    ROBOT_LOGIN me:<abc:6>99
    KEYS <hex:32>,<hex:32>
    APP_REF <any:32>
    CERT /etc/app/a.p12:<any:24>`,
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
    User-Agent app/1.0 <any:32>
    Proxy-Authorization Basic <b64:24>
    Authorization ApiKey <b64:60>
    Authorization Key <uuid:32>:<hex:32>
    PRIVATE-TOKEN <url:20>
    X-Auth-Pin <num:6>
    X-Goog-Api-Key AIza<url:35>
    Content-Key <abc:12>4`,
  arguments: `
    --psk <abc:12>
    -u root -p <abc:6>
    -u root -p <num:6>
    --user=me -h db -P <abc:7>
    -h db -u root -pz<abc:7>
    -p <abc:6>22 -u root
    -h cache -a <abc:6>22
    login ann <abc:6>22
    login ann S3<abc:4>!x
    db.example.com root:<abc:6>22
    db.example.com 5432 app W<abc:6>1!
    config set password <abc:6>
    ldapsearch -D cn=admin -w <abc:9>
    zip -P <abc:9> a.zip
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
    -c TOKEN=<abc:10>␣exec␣server
    AC<hex:32>/SK<hex:32>:<hex:32>
    --connection Server=db;Database=a;User=sa;Password=<abc:5>␣<abc:9>;
    --oauth2Bearer <url:30>
    --pass <pw:10>
    --password -<any:12>
    --auth me:<abc:9>
    --login me --pin <num:6>
    --env-json {"A":"1","B":"<hex:32>"}
    run --env=SERVICE=<hex:32> image
    run -eSERVICE_TOKEN=<abc:10> image
    /token:<any:24>
    /password:<abc:10>
    -t<hex:32>
    token=<abc:10>
    config set api_key <abc:10>7
    --url wss://example.com/ws/<hex:32>
    --header=Authorization:␣Bearer␣<abc:24>
    --header Authorization=Bearer␣<low:12>
    --host me:<abc:9>@10.0.0.5
    --tenant acme --secret=<words:3>`,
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
    https://raw.githubusercontent.com/acme/app/main/a.json?token=<UP:29>
    https://example.com/mcp?config=<b64:60>%3D%3D
    https://example.com/mcp?config=%7B%22apiKey%22%3A%22<abc:12>%22%7D
    https://example.com/mcp;jsessionid=<HEX:32>
    https://example.com/projects/<any:40>/mcp
    https://example.com/hook@<hex:40>
    https://example.com/mcp/<abc:32>
    https://example.com/token/<abc:8>42/sse
    https://example.com/mcp?pwd=<abc:8>
    https://example.com/mcp?next=https://other.example.com/a?key=<abc:10>
    https://<any:24>:@example.com/mcp
    https://gitlab.com/api/v4/hook/<any:32>
    https://example.com/<uuid:32>@<uuid:32>/IncomingWebhook/<hex:32>/<uuid:32>`,
  hook: `
    ./report -u root -p <abc:6>
    ./report login ann S3<abc:4>!x
    lftp -u me,<abc:9> ftp.example.com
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
    $env:API_KEY = "<abc:12>"; ./report.ps1
    curl -sS -ume:<abc:10> https://example.com
    curl -su me:<abc:10> https://example.com
    curl -b 'sid=<low:24>' https://example.com
    curl -F token=<low:30> -F message=done https://example.com
    curl -d '{\\"password\\": \\"<abc:10>\\"}' https://example.com
    wget --http-password=<abc:10> https://example.com
    echo '<abc:8>42' | sudo -S reboot
    openssl enc -d -pass pass:<abc:10> -in a
    smbclient -U me%<abc:9>1 //host/share
    node -e "fetch('https://example.com/<any:28>')"
    python3 -c "notify(token='<abc:12>')"
    ./report.sh;./send,<any:32>
    ~/bin/send|auth=<any:32>
    set "API_KEY=<abc:10>" && report.cmd
    apprise tgram://<num:9>:<url:35>/12345
    apprise pover://<low:30>@<low:30>`,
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
    see https://example.com/invite/<any:24>
    TODO rotate: <any:20>!
    key=<url:22>;
    prod -> <hex:32> | dev -> <hex:32>
    \`<any:32>\`
    pw <abc:6>77
    "token": "<abc:12>"
    backup words: <words:12>
    Authorization: Bearer <abc:30>
    old version <hex:32>
    旧密钥：<any:32>，已停用
    my token is <low:12>`,
  provider: `
    env_key = "a<hex:31>"
    env_key = "sk-proj-<url:48>"
    env_http_headers = { X-Key = "k<any:31>" }
    experimental_bearer_token = "<abc:10>"
    http_headers = { api-key = "<hex:32>" }
    query_params = { code = "<url:54>" }
    base_url = "https://example.com/<any:32>/v1"
    auth = { command = "echo", args = ["<any:32>"] }
    env_key_instructions = "Ours is <any:32> for now"
    http_headers.Authorization = '''Bearer <any:30>'''
    experimental_bearer_token = "\\u0061<abc:12>"
    api_key = "<abc:12>"
    query_params.key = "<abc:12>"
    env_key = "<UP:32>"
    env_key = "<uuid:32>"`,
  table: `
    [mcp_servers.named]⏎url = "http://127.0.0.1:9"⏎bearer_token_env_var = "t<any:39>"
    [mcp_servers.listed]⏎command = "srv"⏎env_vars = ["HOME", "k<hex:31>"]
    [mcp_servers.signed]⏎url = "http://127.0.0.1:9"⏎oauth = { client_id = "app", client_secret = "<abc:12>" }
    [shell_environment_policy.set]⏎DEPLOY = '<any:32>'
    [otel.exporter.otlp-http]⏎endpoint = "http://127.0.0.1:9"⏎protocol = "json"⏎headers = { x-team = "<any:22>" }
    [agents.helper]⏎description = """⏎Sign in with <any:32>⏎and go on."""
    [profiles.old.mcp_servers.a.http_headers]⏎X-Team = "<abc:8>1"
    [mcp_servers.lined]⏎command = "srv"⏎env.CONFIG = "user: me\\npassword: <abc:10>\\nport: 1"
    [mcp_servers.inline]⏎command = "srv --key <hex:32>"
    [tui.status_line_provider]⏎command = ["status", "<any:32>"]
    [notice.model_migrations]⏎api_key = "<hex:32>"`,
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
    EMAIL first.last@example.com
    PWD /srv
    KEYBOARD_LAYOUT us
    TOKENIZERS_PARALLELISM false
    SECRETS_BACKEND vault
    PASSWORD_MIN_LENGTH 12
    TOKEN_HEADER X-Auth-Token
    AUTH_DOMAIN acme.eu.auth0.com
    KEY_PREFIX app:cache:
    KEY_VAULT kv-prod-01
    SSH_AUTH_SOCK /tmp/ssh-<any:12>/agent.4242
    AWS_SECRET_ID prod/app/db
    KMS_KEY alias/app
    ROLE arn:aws:iam::<num:12>:role/ReadOnlyAccess
    GCP_PROJECT acme-prod-<num:6>
    SLACK_TEAM_ID T0<UP:9>
    SLACK_CHANNEL_IDS C0<UP:9>,C0<UP:9>
    PIPE \\\\.\\pipe\\codex-<uuid:32>
    TRUSTED_SHA256S <hex:64>,<hex:64>
    LD_LIBRARY_PATH /lib64:/usr/lib/x86_64-linux-gnu
    RUST_LOG rmcp=debug,hyper_util=warn,h2=off
    LANG zh_CN.UTF-8
    DATE_FORMAT %Y-%m-%dT%H:%M:%S%z
    IPV6 2001:db8:85a3::8a2e:370:7334
    JAVA_OPTS -XX:+UseG1GC -XX:MaxRAMPercentage=75.0
    VERSION v0.0.0-20250101120000-<hex:12>
    EMBEDDING sentence-transformers/all-MiniLM-L6-v2
    GGUF TinyLlama-1.1B-Chat-v1.0.Q4_K_M.gguf
    GLOBS **/*.{ts,tsx,mjs},!dist/**
    OAUTH_REDIRECT http://localhost:8080/callback
    SQLITE sqlite:///data/<uuid:32>.db
    API_KEY ollama`,
  header: `
    Accept application/json, text/event-stream
    X-Region us-east-1
    X-MCP-Toolsets repos,issues,pull_requests
    Notion-Version 2022-06-28
    X-Team platform
    HTTP-Referer https://example.com/app
    Authorization Bearer \${DOCS_TOKEN}
    User-Agent codex/0.177.4 (linux; x86_64)
    X-Environment staging2
    X-Request-Timeout 120000
    anthropic-beta context-1m-2025-08-07
    X-Client-Name My Little Codex Setup
    X-MCP-Tools get_me,list_issues`,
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
    -H tcp://127.0.0.1:2375
    run github.com/acme/server/cmd/mcp@v0.0.0-20250101120000-<hex:12>
    run npm:@acme/server@1.2.3
    run -A jsr:@acme/server
    --with mcp[cli]>=1.2.0 --python cpython-3.12.4-linux-x86_64-gnu
    run nixpkgs/<hex:40>#server
    -jar build/libs/server-0.1.0-SNAPSHOT-<hex:7>.jar
    run -v secrets:/run/secrets:ro image
    run registry.example.com:5000/app:1.2@sha256:<hex:64>
    -i ~/.ssh/key -o StrictHostKeyChecking=no me@build.example.com
    --token-stdin run
    --use-keychain serve
    --enable-auth --port 8080
    run -p 127.0.0.1:5432:5432 postgres:16
    --tools secrets,keys,tokens
    git@github.com:acme/server.git
    -NoProfile -ExecutionPolicy Bypass -File C:\\Users\\me\\AppData\\Local\\<uuid:32>\\run.ps1
    run -u node -p 8080:80/tcp -p 3000 image
    -u me -port 80 -profile dev
    -u server.py -p dev
    -y -p typescript tsc
    run -p python311 server
    login --tenant contoso1
    --login -c serve`,
  url: `
    https://example.com/mcp?toolsets=repos,issues&read_only=true
    https://acme-prod-eastus2.openai.example.com/openai/v1?api-version=2025-04-01-preview
    https://<low:10>.execute-api.us-east-1.example.com/prod/mcp
    https://example.com/v1/projects/<uuid:32>/mcp
    https://mcp.example.com/mcp?project_ref=<abc:20>
    https://raw.githubusercontent.com/acme/app/<hex:40>/server.json
    https://[::1]:8080/mcp
    https://server-<low:10>-uc.a.run.app/mcp
    https://example.com/@acme/server@1.2.3/mcp
    https://bedrock-runtime.us-west-2.example.com/model/anthropic.claude-v2%3A1/invoke
    https://gist.github.com/me/<hex:32>
    https://example.com/mcp?login&auth=oauth`,
  hook: `
    GITHUB_TOKEN=$(gh auth token) ./report
    curl -H "Authorization: Bearer $DOCS_TOKEN" -H 'Content-Type: application/json' https://example.com
    curl -u "me:$PASSWORD" https://example.com
    python3 "$(git rev-parse --show-toplevel)/.codex/hooks/check_secrets.py"
    git diff --quiet commit <hex:40>
    ~/.cache/tools/<hex:32>/bin/lint --fix
    jq -r '.tool_input.command' >> ~/.codex/commands.log 2>&1
    gitleaks detect --no-git --redact -v
    grep -qE '(api_key|password)=' "$FILE" && exit 2
    grep -E 'AKIA[0-9A-Z]{16}|ghp_[A-Za-z0-9]{36}' .
    TOKEN="$(cat ~/.token)" ./report
    TOKEN=$1 ./report
    sort -u names && mkdir -p reports2024
    security find-generic-password -s docs -w
    printf '\\033]9;%s\\007' done
    osascript -e 'display notification "Done" with title "Codex"'
    [ -n "$API_KEY" ] && ./report --token "$API_KEY"
    date +%Y%m%dT%H%M%SZ >> /tmp/codex.log`,
  comment: `
    pinned to <hex:40>
    fixed in <hex:7>, see https://github.com/acme/app/commit/<hex:40>
    Get a token at https://example.com/settings/tokens
    The password is stored in the keychain.
    Bearer tokens go in a variable: see bearer_token_env_var
    api_key = "<your key>"
    integrity sha512-<b64:86>==
    Auth: OAuth 2.1, no key needed
    Token: see the wiki
    key: model_reasoning_effort
    Set GITHUB_TOKEN=... in your shell
    Basic settings
    Basic MCP servers follow
    you can also use this when you want fast local runs over slow links
    =========================================
    [projects."/dir<hex:5>/dir<hex:5>/dir<hex:5>/dir<hex:5>"]
    Allow Bash(pwd:*) too
    forced_chatgpt_workspace_id = "00000000-0000-0000-0000-000000000000"`,
  provider: `
    env_key = "AZURE_OPENAI_GPT4O_API_KEY"
    env_http_headers = { X-Key = "K8S_MCP_JWT" }
    query_params = { api-version = "2025-04-01-preview" }
    auth = { command = "gcloud", args = ["auth", "print-access-token"] }
    env_key = "XAI_GRPC_KEY_V2"
    env_key_instructions = "Run: export ACME_KEY=<your key>"
    base_url = "https://gateway.ai.cloudflare.com/v1/<hex:32>/main/openai"
    auth = { command = "op", args = ["read", "op://Work/<low:26>/credential"] }`,
  table: `
    [hooks.state."config.toml:stop:0:0"]⏎trusted_hash = "sha256:<hex:64>"
    [marketplaces.team]⏎source = "https://github.com/acme/plugins"⏎ref = "<hex:40>"
    [apps.connector_<hex:32>]⏎enabled = false
    [memories]⏎extract_model = "ft:gpt-5.5:acme:<any:12>"
    [mcp_servers.client]⏎url = "http://127.0.0.1:9"⏎oauth.client_id = "<uuid:32>"
    [[skills.config]]⏎path = "/home/me/.codex/plugins/cache/<hex:40>/SKILL.md"⏎enabled = false
    [tool_suggest]⏎discoverables = [{ type = "connector", id = "connector_<hex:32>" }]
    [mcp_servers.tools]⏎command = "srv"⏎enabled_tools = ["get_secret", "s3_ls"]`,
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
