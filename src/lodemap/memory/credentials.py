"""Memory is shown to every later agent and may be committed, so it takes no credentials."""

from lodemap.analysis.secrets import secrets_in
from lodemap.model.errors import UsageError


def refuse_credentials(**texts: str) -> None:
    for name, text in texts.items():
        for secret in secrets_in(text):
            raise UsageError(
                f"{name}: line {secret.line} looks like {secret.kind}, so nothing was stored. "
                "Say where the credential is kept instead, or write <redacted>."
            )
