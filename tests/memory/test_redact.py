"""The masker hides the secret, and only the secret."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.secrets import half, leaks
from memory.domain.words import MASK
from memory.redact import redact

# Token shapes are put together here so that no scanner trips on the repository.
FILL = "aB3dE5fG7h" * 10
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
CARD = "4111" + "1111" * 3
TOKENS = [
    *(prefix + FILL[:36] for prefix in ("sk-" + "ant-api03-", "sk-" + "proj-", "ghp" + "_", "github" + "_pat_")),
    *(prefix + FILL[:36] for prefix in ("glpat" + "-", "xoxb" + "-12-34-", "xapp" + "-1-", "sk_" + "live_")),
    *(prefix + FILL[:36] for prefix in ("AI" + "za", "npm" + "_", "hf" + "_")),
    "daybook_" + "0a1b" * 16,
    "ey" + f"J{FILL[:20]}.{FILL[:30]}.{FILL[:43]}",
]
DETECTED = {
    "AWS": "AK" + "IA" + FILL[:16].upper(),
    "Discord": f"M{FILL[:23]}.{FILL[:6]}.{FILL[:27]}",
    "GitHub": "gho" + "_" + FILL[:36],
    "GitLab": "glrt" + "-" + FILL[:20],
    "Mailchimp": "0a1b" * 8 + "-us" + "12",
    "PyPI": "pypi-" + "AgEIcHlwaS5vcmc" + FILL,
    "SendGrid": "SG" + f".{FILL[:22]}.{FILL[:43]}",
    "Twilio": "SK" + "0a1b" * 8,
}
SECRETS = [
    ("The wiki password is below.\n\n```\n{}\n```", "Cedar#31"),
    ("The wiki password is as follows.\r\n\r\n\r\n```text\r\n{}\r\n```", "chestnut"),
    ("Here is the password you asked about. Keep it safe!\n\n```{}```", "chestnut"),
    ("the passphrase is below.\n\n```\n{}\n```", "heron kiln glaze river"),
    ("The API key is below.\n\n\n```\n{}\n```", FILL[:20]),
    ("공유기 비밀번호는 다음과 같아요.\n\n```\n{}\n```", "푸른소나무"),
    ("비번 보내 드립니다.\n\n```\n{}\n```", "Cedar31"),
    ("비번: {}", "우리 동네 고양이 나비"),
    ("와이파이 비밀번호: {}", "나는 가을 바다가 좋아"),
    ("export LEDGER_SK={}", "qrs481tuv926wxy"),
    ('docker run -e MAILER="{}" app', FILL[:24]),
    ("비번은 {}입니다", "우리 집 고양이 나비"),
    ("The password is below.\n\nThanks!\n\n```\n{}\n```", "Cedar31"),
    ("the password is {} and I'll send it to user42", "Cedar#31"),
    ("LEDGER_SK={}", "7c1e4a9b-e89b-42d3-a456-4f6d1c1b4a0e"),
    ("export ledger={}", "0a1b" * 8),
    ("  PAY_HMAC: {}", FILL[:11] + "/" + FILL[:11] + "=="),
    ("password is {} on Server24, user is admin01", "Cedar#31"),
    ("password: {}\nhost: Server24", "Cedar#31"),
    ("the password is {} and the build is green", "Cedar#31"),
    ("password is {}", "hunter2"),
    ("the password is {}.", "swordfish"),
    ("pw: {}", "abc123!"),
    ("DB_PASSWORD={}", "letmein"),
    ('"password": "{}",', "letmein"),
    ("run --password {} -v", "x"),
    ("비밀번호는 {} 입니다", "hunter2-example"),
    ("비번 {}임", "abcd1234"),
    ("암호: {}", "abcd1234"),
    ("패스워드는 {}입니다", "abc123"),
    ("비번은 `{}`예요", "abc123"),
    ('the passphrase is "{}"', "correct horse battery staple"),
    ("changed the password to {}", "Autumn#24"),
    ("the password for staging is {}, ok?", "Autumn#24"),
    ("비밀번호를 {}로 바꿨어요", "Autumn#24"),
    ("DB_PASSWORD={}", "supersecret"),
    ("비번 바꿨어요: {}", "Autumn#24"),
    ("use {} as the password", "Autumn#24"),
    ("<password>{}</password>", "Autumn#24"),
    ("비밀번호: {}", "사랑해1234"),
    ("비번은 {}입니다", "사랑해1234!"),
    ("my password is {}", "correct horse battery"),
    ("export LEDGER_KEY={}", FILL[:16]),
    ("DB_PASSWORD_READONLY={}", "Autumn24"),
    ("-e POSTGRES_PASSWORD={} -p 5432:5432", "postgres"),
    ("[db]\npassword = {}\nport = 5432", "chestnut"),
    ("user: noor\npass: {}", "chestnut"),
    ("password: {}", "monkey"),
    ("the password is {} for both accounts", "chestnut"),
    ("the password for server01 (the old one) is {}", "Autumn24"),
    ("the db password, which I rotated today, is {}", "Autumn24"),
    ("I rotated the password. New one is {}", "Autumn24"),
    ("here's the password 👇\n{}\nthanks", "Autumn24"),
    ("password:\n```bash\n{}\n```", "chestnut"),
    ("token:\n```\n{}\n```", FILL * 5),
    ("*Password*: `{}`", "chestnut"),
    ("| host | password |\n|---|---|\n| wiki | {} |", "chestnut"),
    ("Passphrase is {}, don't share it", "my 2 cats & a heron"),
    ("passphrase:\n{}\nthanks", "in the hall of the heron king"),
    ("사무실 비번: {}", "안녕하세요"),
    ("비밀번호는 {}예요", "하늘바다"),
    ("DB 비밀번호 (스테이징용) : {}", "파란하늘"),
    ("비번은 아래와 같습니다\n{}", "푸른소나무"),
    ("암호 문구는 {}입니다", "우리 동네 작은 책방"),
    ("unzip -P {} report.zip", "chestnut"),
    ("sshpass -p '{}' ssh box", "two words"),
    ("amqp://u:{}@mq.example.test/a", "a@b/c"),
    ("https://example.test/in?user=noor&pass={}&next=1", "chestnut"),
    ("cvc {}", "123"),
    *(
        (code, secret)
        for secret in ("Cedar31x", "chestnut")
        for code in (
            "PW = os.getenv('DB_PASSWORD', '{}')",
            'os.environ.get(\n+    "DB_PASSWORD",\n+    "{}",\n+)',
            'System.getProperty("db.password", "{}");',
            'config("SECRET_KEY", cast=str, default="{}")',
            'add_argument("--password", default="{}")',
            "os.getenv('SMTP_PASS') or '{}'",
            "const pw = process.env.DB_PASSWORD || '{}';",
            "ENV['API_TOKEN'] ?? '{}'",
            "getenv('DB_PW') ?: '{}'",
            "ENV.fetch('DB_PASSWORD') {{ '{}' }}",
            'env::var("DB_PASSWORD").unwrap_or_else(|_| "{}".into())',
            '{{{{ .Values.password | default "{}" }}}}',
            "password: ${{DB_PASSWORD:{}}}",
            "POSTGRES_PASSWORD: ${{DB_PASSWORD:-{}}}",
            "get(url, auth=('admin','{}'))",
            'request.SetBasicAuth(user, "{}")',
            "+db.example.test:5432:shop:app:{}",
        )
    ),
    ("*:*:*:app:{}", "Cedar31x"),
    ("PIN is {}", "4821"),
    ("postgres://u:{}@h/db", "p"),
    ("https://example.com/?token={}&page=2", "abc123"),
    ("Authorization: Bearer {}", FILL[:20]),
    ("Authorization: Basic {}", "dTpw" + "YXNz"),
    ("https://hooks.slack" + ".com/services/{}", "T01/B01/" + FILL[:24]),
    ("api key: {}", FILL[:20]),
    ("SECRET_KEY={}", FILL[:20]),
    ("aws_secret_access_key = {}", FILL[:39] + "/"),
    ("토큰은 {}입니다", FILL[:20]),
    *(("번호는 {}입니다", gap.join(("900101", "1234567"))) for gap in ("-", " ", " - ", "")),
    ("외국인등록번호 {}", "950505" + "-5234567"),
    *(("카드 {}로 결제", gap.join(("4111", "1111", "1111", "1111"))) for gap in ("-", " ", "")),
    ("amex {} 12/28", "3782 822463" + " 10005"),
    *(("이거{}를 쓰세요", token) for token in TOKENS),
]
HARMLESS = [
    *('getenv("MAX_TOKENS", "4096")', 'getenv("CACHE_KEY", "user_profile_v2")', 'getenv("DB_PASSWORD", "")'),
    *('fields = ("password", "email")', 'values("reset_token", "created_at")', 'auth = ["basic", "oauth"]'),
    *("${DB_PASSWORD:?required}", "user:1234:cart:items:count", "fe80:1234:ab:cd:ef01:2:3:4"),
    *("Forgot password: page gives a 500", "비밀번호는 암호문이에요", "FYI: a1b2c3d4e5f6"),
    *("GIT_SHA=" + "a1b2c3d4e5" * 4, "MODEL=kiln-3-5-large-20260302", "DB_HOST=c9x2k4m1q7z3.example.test"),
    *("LOG_DIR=/var/log/a1b2c3d4e5f6/x", "The password page fails.\n\n```\nnpm run build\n```"),
    *("a1b2c3d", "a1b2c3d4e5" * 4, "a1b2c3d4" * 8, "123e4567-e89b-42d3-a456-426614174000", "http://localhost:8080/a@b"),
    *(f"order {CARD}", f"주문번호: {CARD}", f"ORD-{CARD}", "1701011234567", "1701011234.567890", "010-1234-5678"),
    *("https://x.slack.com/archives/C01/p1701011234567890", "2026-03-04", "v1.2.3", "10.0.0.1", "max_tokens=8000"),
    *("the password is wrong", "password reset flow", "I'll rotate the API key by Friday", "the token is expired"),
    *("비밀번호 재설정 페이지", "비밀번호가 뭐였지?", "토큰은 만료됐어요", "비밀번호는 8자 이상", "token: str"),
    *('password = request.form["password"]', 'os.environ["API_KEY"]', "SECRET=${SECRET}", "token: <your-token>"),
    *("password: ****", "use the --password flag", "send the password to mina@example.com", "pin 2024 roadmap"),
    *("the password is stored in Vault", "my password is way too long", "the password is wrong again today"),
    *("비밀번호는 최대128자", "비밀번호는 매년12월에 바꿔요", "the CVC field is done"),
    '"password": "비밀번호를 입력하세요"',
    *("I'll reset the password for user42", "I'll change the password to match prod", "password: same as before"),
    *("the passphrase is something only you know", "the token is base64-encoded", "all tests pass on python3.12"),
    *("비밀번호는 보안팀 담당입니다", "비번은 까먹었음", "비밀번호 변경은 iOS17에서 안 돼요", "비밀번호: 노션 참고"),
    *("password = args.password", "  password: hashedPassword,", "if not password:\n    raise", "--password PASSWORD"),
    *('CACHE_KEY = "user_profile_v2"', "DB_PASSWORD=\nDB_HOST=localhost", "password:\n  secretKeyRef:\n    name: db"),
    *("MAX_TOKENS_BYTES = 48_000", "login(user, password, retries3)", "docker run mongo -p 27017:27017"),
]


@pytest.mark.parametrize(("sentence", "secret"), SECRETS)
def test_only_the_secret_is_masked(sentence: str, secret: str) -> None:
    assert redact(sentence.format(secret)) == sentence.format(MASK)


@pytest.mark.parametrize("vendor", DETECTED)
def test_each_detector_taken_from_detect_secrets_still_finds_its_token(vendor: str) -> None:
    assert redact(f"see {DETECTED[vendor]}를 here") == f"see {MASK}를 here"


@pytest.mark.parametrize(
    ("sentence", "secrets"),
    [
        ("the password was {}, the new one is {}", "Cedar31! Aspen32!"),
        ("the password was {}, the new one is {}", "Cedar31! chestnut"),
        ("wiki password is {} and mail is {}, vpn: {}", "cedar2031 aspen2032 Rowan33"),
        ("wiki password is {} and mail is {}", "chestnut hazelnut"),
        ("password: ~{}~ {}", "Cedar31! Aspen32!"),
        ("password: ~{}~ {}", "chestnut hazelnut"),
        ('password: "{}" -> "{}"', "Cedar31 Aspen32"),
        ("password: {}\nif that fails, {}", "Cedar31! Aspen32!"),
        ("비번은 {}이고 운영은 {}입니다", "Cedar31 Aspen32"),
        ("비번은 {} 운영은 {}", "사과나무1 배나무22"),
        ("the password is {} and mail is {}", "Cedar31 @Aspen32"),
        ("the password is below.\n\n```\n{}\n{}\n```", "Cedar31 Aspen32"),
        ("the PIN was {}, now it's {}", "4821 9310"),
        ("the token is {} and prod is {}", f"{FILL[:20]} {FILL[3:23]}"),
        ("Forgot password: {}, or {}", "Cedar31 Aspen32"),
    ],
)
def test_every_secret_that_shares_a_label_is_masked(sentence: str, secrets: str) -> None:
    assert redact(sentence.format(*secrets.split())) == sentence.replace("{}", MASK)


@pytest.mark.parametrize("text", HARMLESS)
def test_identifiers_talk_and_code_are_left_alone(text: str) -> None:
    assert redact(text) == text


@pytest.mark.parametrize(("sentence", "secret"), SECRETS)
def test_masking_again_without_marks_changes_nothing(sentence: str, secret: str) -> None:
    unmarked = re.sub(r"\*|(?<!`)`(?!`)", "", redact(sentence.format(secret)))
    assert redact(unmarked) == unmarked


def test_the_development_half_of_the_benchmark_holds() -> None:
    assert [text for text in half("secret", "development") if leaks(text)] == []
    assert [text for text in half("ordinary", "development") if redact(text) != text] == []
    assert leaks("the kiln is ⟦booked⟧")


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n+", "\n-", "\n ", "\\n", " "])
def test_each_line_of_a_private_key_is_masked_in_place(gap: str) -> None:
    assert redact(gap.join([BEGIN, FILL[:64], "aB3d==", END, "ok"])) == gap.join([BEGIN, MASK, MASK, END, "ok"])


@pytest.mark.parametrize("between", [" ", " cvc ", ", 12/28, "])
def test_the_code_beside_a_card_number_is_masked_with_it(between: str) -> None:
    assert redact(f"{CARD}{between}123") == f"{MASK}{between}{MASK}"


def test_a_key_cut_off_at_either_end_is_masked() -> None:
    assert redact(f"{BEGIN}\n{FILL[:64]}\nis this right?") == f"{BEGIN}\n{MASK}\nis this right?"
    assert redact(f"@@ -9 +9 @@\n-{FILL[:64]}\n+aB3d\n {END}") == f"@@ -9 +9 @@\n-{MASK}\n+{MASK}\n {END}"


PIECES = [BEGIN, END, MASK, CARD, FILL[:40], *TOKENS[:3], "password", "비번", "token", " is ", *"\n\r\u2028 =:\"'+-.1"]
WHOLE = [sentence.format(secret) for sentence, secret in SECRETS]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(WHOLE) | st.text(max_size=3), max_size=12).map("".join))
def test_masking_is_idempotent_and_keeps_the_lines(text: str) -> None:
    masked = redact(text)
    assert redact(masked) == masked
    assert len(masked.splitlines()) == len(text.splitlines())
