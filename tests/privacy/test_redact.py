import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgit.privacy.detectors.shapes import TOKEN_SHAPES, has_token_shape
from kbgit.privacy.redact import MASK, find_secrets, redact
from tests.support.secrets import ALNUM, BASE64, HEX, made_up_secrets

SECRETS = made_up_secrets()


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_is_masked_whole_and_its_surroundings_stay(name):
    for seed in range(10):
        text, secret = made_up_secrets(seed)[name]
        masked = redact(text)
        assert masked.replace("'", "") == text.replace(secret, MASK).replace("'", "")
        assert find_secrets(masked) == []


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f9c2ab7d1e04c55a9b8e6f7a1c2d3e4f5a6b7c8, or 3f9c2ab for short",
        "session_id: 0fae0449-64d3-4788-8622-d3a47d82c14b",
        "idempotency key: 0fae0449-64d3-4788-8622-d3a47d82c14b",
        "token = read_token(path)",
        "def login(password: str, token: Token | None = None):",
        "connect(password=password, secret=self.secret)",
        "password = os.environ['DB_PASSWORD']",
        "const apiKey = process.env.API_KEY;",
        "export API_KEY=$API_KEY DB_PASSWORD=${DB_PASSWORD} TOKEN=<your token>",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "OPENAI_API_KEY=your-key-here",
        "max_tokens=4096, next_page_token: abc123def456",
        "postgres://app:${PASSWORD}@db/shop and http://localhost:3000/@vite/client",
        "git@example.com:team/shop.git and ssh://git@example.com:22/shop",
        "The password is hashed with argon2id, and the token is single-use.",
        "Reset the password: the link expires after an hour.",
        "The file starts with -----BEGIN RSA " + "PRIVATE KEY----- and is never committed.",
        "PWD=/home/dev/shop, tests pass: 120, bypass=enabled",
        "Use task-runner-for-everything-in-the-project and sk-learn.",
        "To record it, you can pass ([[raw/notes/logging#^ea5e6c2dc87|document]])",
        "Reset the password ([[reset-3f9c2a#^ea5e6c2dc87|user]]) and the token: [[a1b2c3d4]]",
        "The password is correct but the login fails. The password is case sensitive.",
        "The passphrase is stored in the keychain, and the password is too short.",
        "The password is the real problem. A password is simply not needed.",
        "password: The user's password\nPassword: at least 8 characters\nPassword: Leave blank",
        "Wrong password: try later",
        "The seed phrase is never written down and the user must keep that safe from all apps",
        "ssh-keygen -t ed25519 -N '' -f key && echo $TOKEN | docker login --password-stdin",
        "title: Refresh token: single-use\nsummary: Secret: rotation happens monthly",
        "--- PASS: TestE2E_Rewind/2_of_3 (0.01s)\npass: 12/12, first pass: 120ms",
        "The password is wrong, the old password is obsolete, and my password is elsewhere.",
        "Das Passwort ist abgelaufen. Le mot de passe est obligatoire. 密码是必填的。",
        "Password:\n\nThe form asks for it.\nuse argon2id as the password hash",
        "| Field | Type |\n|---|---|\n| password | varchar(255) |\n| token | string |",
        "| User | Password |\n|---|---|\n| app | required |\n| ci | $CI_PASSWORD |",
        r"grep -E '(token|password|credential)\s*=\s*\w{12}' src | head",
        "connect(user, password,\n        host1, port22)",
        "restored from cache key: mise-v1-linux-x64-a123b456c789d012e345f678a9b0c1d2",
        "auth = base64.b64encode(user_passwd.encode()).decode('ascii')",
        "src/auth/tokens.py#TokenStore.refresh @1 blob=3f9c2ab7d1e0 code=a9b8e6f7a1c2",
    ],
)
def test_code_ids_and_prose_survive(text):
    assert redact(text) == text


def test_a_private_key_that_was_cut_off_is_masked_to_its_last_line():
    lines = SECRETS["rsa key"][1].splitlines()
    text = "\n".join(lines[:4]) + "\n\nThat was the start of it."
    assert redact(text) == f"{MASK}\n\nThat was the start of it."


@pytest.mark.parametrize("space", "\xa0\u2009\u202f\u3000")
@pytest.mark.parametrize(
    "template", ["The password is {}.", "mysql -u root -p{} shop", "curl -u bob:{} localhost"]
)
def test_other_kinds_of_space_hide_no_secret_and_stay_as_they_are(template, space):
    template = template.replace(" ", space)
    assert redact(template.format("hunter2Xy9")) == template.format(MASK)


@pytest.mark.parametrize("shape", TOKEN_SHAPES.values(), ids=TOKEN_SHAPES)
@settings(derandomize=True, max_examples=5, deadline=None)
@given(st.data())
def test_the_quick_look_for_tokens_misses_no_shape(shape, data):
    assert has_token_shape(data.draw(st.from_regex(re.compile(shape, re.ASCII), fullmatch=True)))


def test_a_very_long_value_is_masked_to_its_end():
    assert redact(f"SESSION_TOKEN={'a1B2' * 5000}, then") == f"SESSION_TOKEN={MASK}, then"


def test_findings_give_kind_and_line():
    token = SECRETS["github classic"][1]
    (found,) = find_secrets(f"one\ntwo\nGITHUB_TOKEN={token}\n")
    assert (found.kind, found.line, found.end - found.start) == ("github-token", 3, len(token))


PIECES = [text for text, _ in SECRETS.values()]
PIECES += ["password", "token", "Key", "=", ": ", '"', "'", "\\", "://", "@", " is ", "é", "--"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8), st.sampled_from(" \n"))
def test_nothing_is_found_in_redacted_text(pieces, separator):
    assert find_secrets(redact(separator.join(pieces))) == []
    assert find_secrets(redact("".join(pieces))) == []


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("export DB_PASSWORD={} && make", "pa'ss99"),
        ("export DB_PASSWORD={} && make", r"a\ b\ cdefg"),
        ("export DB_PASSWORD={} && make", "my-super-secret"),
        ("export DB_PASSWORD={} && make", "/abc/def"),
        ("export DB_PASSWORD=\\\n {} && make", "hunter22"),
        ("setx API_TOKEN {} /m", "abc123def456"),
        ("Server=db;Password={};Pooling=true", "My Pass1"),
        ("password: |\n  {}\nuser: app", "two words"),
        ("| DB_PASSWORD | {} |", "hunter22"),
        ("CREATE USER app IDENTIFIED BY {};", '"tiger1"'),
        ("{} is the key", "\n".join(f"-----{x} EC PRIVATE KEY-----" for x in ("BEGIN", "END"))),
    ],
)
def test_a_value_with_an_awkward_shape_is_masked_whole(template, secret):
    secret = secret.replace("\n", "\nMHcCAQEE\nIBKx\n")
    assert redact(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("the passphrase is {}", "correct horse battery staple"),
        ("The wifi password is {}, by the way.", "blue heron rising"),
        ("the password for the vpn is {} and it works", "purple monkey dishwasher"),
        ("password: {}", "my dog likes 4 bones"),
        ("user: app\n- **Admin password:** {}\nhost: db", "green tea at noon"),
        ("WIFI_PASSWORD={}\nSSID=home", "two words"),
        ("export GPG_PASSPHRASE={} # laptop", "open the pod bay doors"),
        ("put WIFI_PASSWORD={} in the file", "two words"),
        ("PGPASSWORD={} psql shop", "tiger"),
        ("seed phrase: {}", "ability able absent absorb " * 2 + "abuse access acid actor"),
        ("htpasswd -bc .htpasswd admin {}", "hunter22"),
        ("openssl rsa -passin pass:{} -in key.pem", "hunter22"),
        ("keytool -list -storepass {}", "hunter22"),
        ("mongosh -u app -p {}", "hunter22"),
        ("sqlcmd -U sa -P {}", "hunter22"),
        ("unzip -P {} a.zip", "hunter22"),
        ("ssh-keygen -N {} -f key", "'two words'"),
        ("echo {} | docker login -u me --password-stdin", "hunter22"),
        ("gh secret set DEPLOY --body {}", "hunter22"),
        ("requirepass {}", "hunter22"),
        ("  psk={}", '"two words"'),
        ("db.example.com:5432:shop:app:{}", "hunter22"),
        ("define('DB_PASSWORD', '{}');", "hunter22"),
        ("get(url, auth=('admin', '{}'))", "hunter22"),
        ("the login is admin / {}.", "hunter22"),
        ("the PIN is {}.", "482193"),
        ("the password is {}", "swordfish"),
        ("The wifi password is {}, by the way.", "marmalade1"),
        ("the password is {}", "open the door"),
        ("Passwort: {}", "sonnenblume"),
        ("密码：{}", "482193"),
        ("Passwort: {}", "Größe2024x"),
        ("das Passwort lautet {}.", "v3MaCC7Tp0"),
        ("password: ‘{}’, thanks", "blue heron"),
        ("Password\n{}", "hunter22"),
        ("API key:\n{}", "a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6"),
        ("root:{}@db.internal/shop", "hunter22"),
        ("log in as admin with {}.", "hunter22"),
        ("| User | Password |\n|---|---|\n| app | {} |", "swordfish"),
        ("smbclient //nas/x -U ann%{}", "hunter22"),
        ("http -a ann:{} example.com", "hunter22"),
        ("7z x -p{} a.7z", "hunter22"),
        ("rabbitmqctl add_user app {}", "hunter22"),
        ("echo 'root:{}' | chpasswd", "hunter22"),
        ("ConvertTo-SecureString {} -AsPlainText", "'two words'"),
    ],
)
def test_a_passphrase_or_a_tools_password_is_masked_once_and_whole(template, secret):
    masked = redact(template.format(secret))
    assert (masked, find_secrets(masked)) == (template.format(MASK), [])


@pytest.mark.parametrize(
    "form",
    [
        "toolu_01{base62:.22}, call_{base62:.24}, cus_{base62:.20} and chatcmpl-{base62:.29}",
        '"integrity": "sha512-{base64}==" and sha256={base64:.43}',
        "golang.org/x/sys v0.0.0-20220715151400-{hex:.12}/go.mod h1:{base64:.43}=",
        "SHA256:{base64:.43} and ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{base64:.48}",
        "https://docs.example.com/document/d/{base62:.44}/edit?usp={base62:.24}",
        "/var/folders/xy/{base62:.30}/T/out and build/main.{base62:.24}.js",
        "C:\\Users\\ann\\{base62:.24}",
        '{{"requestId": "{base62:.24}"}}, the folder id is {base62:.33}',
        "![](data:image/png;base64,{base64})",
        "-----BEGIN CERTIFICATE-----\n{base64:.64}\n{base64:.30}==\n-----END CERTIFICATE-----",
        "{hex:.32} {hex:.40} {hex:.64} 0x{hex:.40} nginx@sha256:{hex:.64}",
        "01ARZ3NDEKTSV4RRFFQ69G5FAV and web-{hex:.10}-x2x9k",
        "[[raw/{base62:.30}#^e{hex:.10}|document]] and [[{base62:.30}]]",
        "20240115093000_AddOAuth2PKCEToUsersV2 and TestHTTP2XMLRpcUTF8Roundtrip_S3",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, Qwen2.5-Coder-32B-Instruct-Q4_K_M",
        "Donaudampfschifffahrtsgesellschaft, najprawdopodobniejszych, wywłaszczyć",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    ],
)
def test_a_long_string_that_is_recognisably_something_else_survives(form):
    alphabets = {"base62": ALNUM, "base64": BASE64, "hex": HEX}
    for seed in range(20):
        rng = random.Random(seed)
        text = form.format(**{k: "".join(rng.choices(v, k=86)) for k, v in alphabets.items()})
        assert redact(text) == text


def test_encoded_data_in_an_attachment_is_no_secret():
    assert find_secrets("%PDF-1.7\nstream\n" + SECRETS["random"][1]) == []


@pytest.mark.parametrize(
    "text",
    [
        "The PWA Offline2Mode is on.",
        "PWA: Workbox7",
        "Drive the PWM TIM2ch1 pin.",
        "[[rules - 2. Password policy|2. Password policy]]",
    ],
)
def test_an_acronym_or_a_links_label_is_no_password(text):
    assert redact(text) == text


@pytest.mark.parametrize("form", ["pwd: {}", "[[Password {}|the login]]"])
def test_a_password_beside_those_is_still_masked(form):
    assert "Hx7kq2mv" not in redact(form.format("Hx7kq2mv"))
