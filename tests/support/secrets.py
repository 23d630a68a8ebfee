"""Made-up secrets, built when they are needed so that no scanner finds one in the repository."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits
URLSAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"


def made_up_secrets(seed: int = 0) -> dict[str, tuple[str, str]]:
    """{name: (text, the part of it that is secret)}."""
    rng = random.Random(seed)

    def run(length: int, alphabet: str = ALNUM) -> str:
        return "".join(rng.choices(alphabet, k=length))

    def block(kind: str) -> str:
        lines = "\n".join(run(64, BASE64) for _ in range(6))
        return f"-----BEGIN {kind}-----\n{lines}\n{run(10)}==\n-----END {kind}-----"

    key = "PRIVATE KEY"
    alone = {
        "anthropic": "sk-ant-api03-" + run(93, URLSAFE) + "AA",
        "openai project": "sk-proj-" + run(120, URLSAFE),
        "openai legacy": "sk-" + run(48),
        "github classic": "ghp_" + run(36),
        "github app": "ghs_" + run(36),
        "github fine-grained": "github_pat_" + run(22) + "_" + run(59),
        "gitlab": "glpat-" + run(20, URLSAFE),
        "aws key id": "AKIA" + run(16, UPPER),
        "google key": "AIza" + run(35, URLSAFE),
        "google access": "ya29." + run(100, URLSAFE),
        "google sign-in": "4/0A" + run(69, URLSAFE),
        "google client": "GOCSPX-" + run(28, URLSAFE),
        "slack": f"xoxb-{run(12, string.digits)}-{run(12, string.digits)}-{run(24)}",
        "slack webhook": f"hooks.slack.com/services/T{run(8, UPPER)}/B{run(8, UPPER)}/{run(24)}",
        "discord webhook": f"discord.com/api/webhooks/{run(18, string.digits)}/{run(68, URLSAFE)}",
        "discord bot": f"M{run(23)}.{run(6)}.{run(38, URLSAFE)}",
        "telegram": f"{run(10, string.digits)}:AA{run(33, URLSAFE)}",
        "stripe": "sk_live_" + run(24),
        "stripe webhook": "whsec_" + run(32),
        "npm": "npm_" + run(36),
        "pypi": "pypi-AgEIcHlwaS5vcmc" + run(70, URLSAFE),
        "docker": "dckr_pat_" + run(27, URLSAFE),
        "hugging face": "hf_" + run(34),
        "groq": "gsk_" + run(52),
        "sendgrid": f"SG.{run(22, URLSAFE)}.{run(43, URLSAFE)}",
        "twilio": "SK" + run(32, HEX),
        "mailgun": "key-" + run(32, HEX),
        "shopify": "shpat_" + run(32, HEX),
        "digitalocean": "dop_v1_" + run(64, HEX),
        "databricks": "dapi" + run(32, HEX),
        "vault": "hvs." + run(90, URLSAFE),
        "linear": "lin_api_" + run(40),
        "azure client": f"{run(3)}8Q~{run(34)}",
        "age": "AGE-SECRET-KEY-1" + run(58, UPPER),
        "bcrypt": "$2b$12$" + run(53),
        "jwt": f"eyJ{run(33, URLSAFE)}.eyJ{run(70, URLSAFE)}.{run(43, URLSAFE)}",
        "rsa key": block(f"RSA {key}"),
        "openssh key": block(f"OPENSSH {key}"),
        "pgp key": block(f"PGP {key} BLOCK"),
        "key in json": block(key).replace("\n", "\\n"),
    }
    password = run(6) + "7" + run(7)
    in_context = {
        "export": ("export DB_PASSWORD={}", password),
        "export word": ("export DB_PASSWORD={} && make", run(9, string.ascii_lowercase)),
        "export symbols": ("export PGPASSWORD={} first", f"{run(4)}#$%&({run(4)}!"),
        "export quoted": ("export ADMIN_PASS='{}'", f"{run(5)} {run(5)} {run(5)}"),
        "dotenv": ("AWS_SECRET_ACCESS_KEY={}\nAWS_REGION=eu-west-1", "w" + run(39, BASE64)),
        "dotenv hex": ("DD_API_KEY={}", run(32, HEX)),
        "dotenv uuid": ("HEROKU_API_KEY={}", "-".join(run(n, HEX) for n in (8, 4, 4, 4, 12))),
        "ini": ("aws_session_token = {}", "Fw0" + run(120, BASE64)),
        "yaml": ("db:\n  password: {}\n  host: db", run(9, string.ascii_lowercase)),
        "kubernetes env": ("- name: DB_PASSWORD\n  value: {}", password),
        "json": ('{{"clientSecret": "{}", "id": 1}}', run(32)),
        "json in json": ('"{{\\"api_key\\": \\"{}\\"}}"', run(32)),
        "python": ('SECRET_KEY = "{}"', f"django-insecure-{run(20)}(%*{run(20)}"),
        "xml": ("<password>{}</password>", password),
        "markdown": ("**Password:** {} for staging", password),
        "url": ("postgres://app:{}@db.example.com:5432/shop", password),
        "url unescaped": ("mysql://root:{}@localhost/shop", f"p{run(4)}@{run(3)}/#{run(3)}"),
        "url no user": ("redis://:{}@cache:6379/0", password),
        "url token": ("https://{}@example.com/shop.git", run(40, HEX)),
        "query": ("https://example.com/v1?access_token={}&page=2", "7" + run(31)),
        "signed url": ("https://example.com/blob?sv=2024&sig={}", run(44) + "%3D"),
        "connection string": ("Server=db;User Id=sa;Password={};Encrypt=true", password),
        "azure storage": ("AccountName=shop;AccountKey={};Suffix=x", "a" + run(85, BASE64) + "=="),
        "bearer": ('curl -H "Authorization: Bearer {}" localhost', run(40)),
        "basic": ("Authorization: Basic {}", run(26) + "=="),
        "header": ("X-Api-Key: {}", "3" + run(31)),
        "cookie": ("Cookie: {}", f"sessionid={run(32)}; csrftoken={run(32)}"),
        "curl user": ("curl -u admin:{} localhost", password),
        "mysql": ("mysql -u root -p{} shop", password),
        "flag": ("deploy --password {} --now", password),
        "sql": ("CREATE USER app WITH PASSWORD '{}';", password),
        "npmrc": ("//registry.example.com/:_authToken={}", "9" + run(35)),
        "docker config": ('"auth": "{}"', "dXN1c2Vy" + run(40)),
        "netrc": ("machine example.com login app password {}", password),
        "prose": ("the password for the staging db is {}, by the way", password),
        "prose code": ("the authorization code is {}", "7q2" + run(30) + "4x9"),
        "assigned code": ('{{"device_code": "{}"}}', "7q2" + run(30) + "4x9"),
        "prose key": ("my api key is {}.", "4f" + run(30, HEX)),
        "random": ("here you go: {} (keep it safe)", run(32)),
        "random base64": ("try {} instead", run(43, BASE64) + "="),
        "random url-safe": ("Try `{}`.", run(43, URLSAFE)),
        "random lower case": ("it is {}", run(32, string.ascii_lowercase + string.digits)),
        "random upper case": ("scan or type {}", run(32, string.ascii_uppercase + "234567")),
        "random with a prefix": ("set it to {}", "acme_live_" + run(28)),
        "random argument": ("deploy --with {} --now", run(40)),
        "random variable": ("BILLING={}", run(32)),
        "random hex key": ("generated {}", run(48, HEX)),
        "webhook path": ("https://hooks.example.com/catch/{}", run(32)),
        "short name": ("STRIPE_SK={}", run(32, HEX)),
        "label after": ("use {} as the api key", "4f" + run(30, HEX)),
        "label after, short": ("{} is the admin password.", password),
        "short label": ("user: app pw: {}", password),
        "german": ("Das Passwort für die Datenbank lautet {}.", password),
        "french": ("Mot de passe : « {} »", f"{run(5)} {run(5)}"),
        "russian": ("Пароль от базы: {}", password),
        "chinese": ("数据库密码：{}，谢谢", password),
        "japanese": ("パスワードは{}です", password),
        "curly quotes": ("the password is “{}”", run(9, string.ascii_lowercase)),
        "next line": ("The password is:\n\n    {}\n\nThanks", password),
        "table column": ("| User | Password |\n|---|---|\n| app | {} |\n| ci | none |", password),
        "table row": ("| Host | db1 |\n| Passwort | `{}` |", password),
        "csv": ("user,password,role\r\napp,{},admin\r\n", password),
        "aligned table": ("USER   PASSWORD\napp    {}", password),
        "go dsn": ("root:{}@tcp(db:3306)/shop", password),
        "bare dsn": ("connect to app:{}@db.example.com:5432/shop", password),
        "oracle": ("sqlplus scott/{}@orcl", password),
        "continued command": ("mysql -h db \\\n  -p{} shop", password),
        "piped to sudo": ("echo {} | sudo -S make install", password),
        "ldap": ("ldapsearch -x -D cn=admin -w {} uid=ann", password),
        "config command": ("aws configure set aws_secret_access_key {}", run(39) + "7"),
    }
    return {
        **{name: (f"It is {secret} now", secret) for name, secret in alone.items()},
        **{name: (form.format(secret), secret) for name, (form, secret) in in_context.items()},
    }
