"""Lists the patterns of well-known tokens: those that detect-secrets has, and those that it lacks."""

from functools import cache
from importlib import import_module

# Only detectors that match a token by itself, and not its context or its entropy. Last comes what each match holds.
_DETECTORS = (
    ("aws", "AWSKeyDetector", "A3T|ABIA|ACCA|AKIA|ASIA"),
    ("github_token", "GitHubTokenDetector", "gh[pousr]_"),
    ("gitlab_token", "GitLabTokenDetector", r"gl[a-z]+-[\w-]{20}|GR1348941"),
    ("mailchimp", "MailchimpDetector", r"-us\d"),
    ("pypi_token", "PypiTokenDetector", "pypi-AgE"),
    ("sendgrid", "SendGridDetector", r"SG\."),
    ("slack", "SlackDetector", r"xox|hooks\.slack"),
    ("square_oauth", "SquareOAuthDetector", "sq0csp"),
    ("stripe", "StripeDetector", "k_live_"),
)

# These come first, as some are longer forms of a detector's shape.
_OWN_SHAPES = (
    r"sk-(?:ant|proj|svcacct|admin|or-v1)-[\w-]{20,}",  # Anthropic, OpenAI, OpenRouter
    r"sk-[A-Za-z0-9]{32,}",  # OpenAI's older keys, and the many that imitate them
    r"github_pat_\w{22,}",
    r"[rs]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",  # Stripe
    r"(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{16,}",  # Slack
    r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30,}",  # Google
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[\w-]{40,}",
    r"hf_[A-Za-z0-9]{30,}",  # Hugging Face
    r"eyJ[\w-]{8,}\.eyJ[\w-]{4,}(?:\.[\w-]*)?",  # JWT
    r"do[opr]_v1_[0-9a-f]{64}",  # DigitalOcean
    r"dckr_pat_[\w-]{27,}",  # Docker Hub
    r"hv[sb]\.[\w-]{24,}",  # Vault
    r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",  # Shopify
    r"gsk_[A-Za-z0-9]{52}|xai-[A-Za-z0-9]{80}",  # Groq, xAI
    r"dapi[0-9a-f]{32}",  # Databricks
    r"lin_api_[A-Za-z0-9]{40}",  # Linear
    r"tskey-[a-z]{3,8}-[A-Za-z0-9-]{24,}",  # Tailscale
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    r"\d{8,10}:AA[\w-]{33}",  # Telegram
)

# Shapes are open-ended, but the usual length settles whether a line's end is the token's end.
_USUAL_LENGTHS = ((b"sk-ant-api", 108), (b"sk-proj-", 164), (b"github_pat_", 93), (b"glpat-", 26), (b"hf_", 37))


# Text without a match has no token. That spares it the import of detect-secrets, which takes 80 ms.
TOKEN_HINT = "|".join([*_OWN_SHAPES, *(hint for _, _, hint in _DETECTORS)])


@cache
def token_pattern() -> str:
    shapes = list(_OWN_SHAPES)
    for module, name, _ in _DETECTORS:
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        shapes += [_for_re2(rule.pattern) for rule in detector.denylist if not rule.pattern.startswith("aws")]
    return "|".join(f"(?:{shape})" for shape in shapes)


def _for_re2(shape: str) -> str:
    """RE2 has no lookahead, and counts no further than 1,000."""
    return shape.removesuffix(r"(?!\w)").replace(",1024}", ",}")


def has_usual_length(token: bytes) -> bool:
    return any(len(token) == length and token.startswith(prefix) for prefix, length in _USUAL_LENGTHS)
