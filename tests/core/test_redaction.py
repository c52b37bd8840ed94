import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.redaction.rules import redact

# Put together here, so that no scanner takes this file for a leak.
NOISE = "q7Lm2Xv9" + "Rt4Bz8Kd" + "1Wn6Hs3J" + "y5Pc0Fg7" + "Ua2Ei9Oo"
KEY_BODY = (NOISE * 2)[:64]


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        *[
            ("it said {} and stopped", prefix + NOISE)
            for prefix in ("ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_")
        ],
        *[("it said {} and stopped", prefix + NOISE) for prefix in ("sk-proj-", "hf_", "AIza", "npm_", "whsec_")],
        ("id {} here", "AKIA" + NOISE.upper()[:16]),
        ("got {}", f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}"),
        ("postgres://app:{}@db:5432/shop", "hu@nter/w0rd"),
        ("redis://:{}@cache", "hunter"),
        ("https://{}@example.org/repo.git", NOISE),
        ("GET /a?page=2&access_token={}", "abc123def"),
        ("export DB_PASSWORD={}", "hunter"),
        ("+AWS_SECRET_ACCESS_KEY = {}", NOISE),
        ("STRIPE_KEY={} make", "abcd1234"),
        ('password = "{}"', "correct horse battery"),
        ('api_key: str = "{}"', "abc123"),
        ('{{"clientSecret": "{}", "n": 1}}', "abc123"),
        ('{{\\"password\\": \\"{}\\"}}', "abc123"),
        ("  password: {}", "swordfish"),
        ("os.environ['API_TOKEN'] = '{}'", "abc12345"),
        (":secret => '{}'", "abc123"),
        ("Server=db;User Id=sa;Password={};", "Tr0ub4dor"),
        ("deploy --token {} --force", "abc12345"),
        ("deploy --db-password={}", "hunter"),
        ("mysql -u root -p{} shop", "hunter"),
        ("curl -u admin:{} host", "hunter"),
        ("docker login -u me -p {}", "hunter"),
        ("curl -H 'Authorization: Bearer {}'", "abcdef"),
        ("Cookie: session={}", "abc123"),
        ("CREATE USER a IDENTIFIED BY '{}'", "hunter"),
        ('#define WIFI_PASSWORD "{}"', "hunter"),
        ("+  - name: API_TOKEN\n+    value: {}", "hunter"),
        ('<add key="DbPassword" value="{}" />', "hunter"),
        ("DB_PASSWORD={}", "ab(c9;Xq7)"),
        ("DB_PASSWORD=${{DB_PASSWORD:-{}}}", "hunter"),
        ('const pw = process.env.DB_PASSWORD || "{}";', "hunter"),
        ('char password[] = "{}";', "hunter"),
        ('source.setPassword("{}");', "hunter"),
        ("password: |\n  {}", "hunter"),
        ("  password: {}", "correct horse battery"),
        ("Server=db;Uid=sa;Pwd={};", "hunter"),
        ("SMTP_PW={}", "hunter"),
        ("requirepass {}", "hunter"),
        ("app:{}@tcp(db:3306)/shop", "hunter"),
        ('get(url, auth=("admin", "{}"))', "hunter"),
        ("echo {} | sudo -S ls", "hunter"),
        ("My password for staging is {}.", "hunter2"),
        ("the pin is {}", "4 8 2 9"),
        ("docker login -u me --password-stdin <<< {}", "hunter"),
        ("npm config set //example.org/:_authToken {}", "hunter2"),
        ("https://example.org/x?sig={}", "Hunter2xyz"),
        ("client = Client('{}')", "sq0csp" + "-" + "a1" * 21 + "b"),
        ("using {} for the list", "0f" * 16 + "-us12"),
        ("connect('{}')", "q7Zp2" + "LmX9vB4" + "kT1wRc8" + "HnY3sJ6d"),
        ("<password>{}</password>", "hunter"),
        ("-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "abc\ndef"),
        ("-----BEGIN OPENSSH PRIVATE" + " KEY-----\n{}", "cutShort"),
        ("@@ -3,4 +3,4 @@\n+{}\n x", KEY_BODY),
    ],
)
def test_a_secret_is_taken_out(form, secret):
    clean = redact(form.format(secret))
    assert "[redacted]" in clean
    assert not any(part in clean for part in secret.replace("@", " ").split())
    assert redact(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "token = lexer.next_token()",
        "password = request.form['password']",
        "def login(user, password: str, token=None):",
        "connect(password=password)",
        "API_KEY=${API_KEY}",
        "--- PASS: TestSum (0.00s)",
        "SyntaxError: Unexpected token: '}'",
        "commit 3f77f8923b6b6e49d82fc65bebff2608da97b15e",
        "http://localhost:8080/users/@me",
        "git@example.org:team/repo.git",
        "max_tokens = 4096",
        "error: expected token: identifier",
        "shouldReturn404WhenTheUserHasNoV2Profile FAILED",
        "at /build/x86_64-linux-gnu/Qt6Widgets/libQt6Gui2 in 550e8400-e29b-41d4-a716-446655440000",
        "failed to refresh token: context deadline exceeded",
        "Access denied for user 'root' (using password: YES)",
        "  token: Option<String>,",
        'credentials: "include",',
        "The password is wrong, and the token is base64.",
        "PWD=/srv/shop",
        "docker run -u 1000:1000 -p 80:80 shop",
        "FAILED tests/test_password.py::test_token_expiry - assert 2 == 3",
        "pip install task-runner-with-a-very-long-name",
    ],
)
def test_what_explains_a_failure_is_left_alone(text):
    assert redact(text) == text


@given(st.text(), st.text())
def test_a_token_goes_whatever_is_around_it(before, after):
    assert NOISE not in redact(f"{before} ghp_{NOISE} {after}")
