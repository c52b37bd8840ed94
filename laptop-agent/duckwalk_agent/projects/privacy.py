"""What the agent never opens: files of keys, and the folders that the user has excluded."""

import fnmatch
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from duckwalk_agent.desk.gate import is_allowed

_KEY_FILES = (
    ".env .env.* .env-* *.env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dev.vars *.pem *.key "
    "*.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.gpg *.ovpn id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials "
    "credentials.json keys.json service-account*.json kubeconfig secrets.y*ml secrets.json "
    "secrets.toml *.tfvars *.tfstate"
)
_KEY_FOLDERS = (".ssh", ".gnupg", ".aws", ".kube")
_NOISE = (
    "*.lock package-lock.json pnpm-lock.yaml go.sum *.min.js *.map *.pyc *.log "
    "*.tmp *.bak *.orig *.sw? *~ .#* #*# 4913 .ds_store"
)
_UNREAD = re.compile("|".join(map(fnmatch.translate, f"{_KEY_FILES} {_NOISE}".split())), re.IGNORECASE)


class Privacy:
    def __init__(self, excluded: Sequence[str] = ()) -> None:
        """Each is a full path, or a name or relative path that is excluded wherever it occurs. `*` is a wildcard."""
        patterns = []
        for entry in (*excluded, *_KEY_FOLDERS):
            if name := entry.strip().replace("\\", "/").removeprefix("./").removesuffix("/**").rstrip("/"):
                path = Path(name).expanduser() if name == "~" or name.startswith("~/") else Path(name)
                patterns += [f"{path}/*", f"{path.resolve()}/*"] if path.is_absolute() else [f"*/{path}/*"]
        literal = (pattern.replace("[", "[[]") for pattern in patterns)
        self._excluded = re.compile("|".join(map(fnmatch.translate, literal)), re.IGNORECASE)

    def excludes(self, *paths: Path) -> bool:
        return any(self._excluded.match(f"{path}/") for path in paths)

    def may_read(self, root: Path, name: str) -> bool:
        """Whether a file of a project is one to look at: no key file or noise, not the duck's own, not excluded."""
        is_unread = is_allowed(name) or _UNREAD.match(PurePosixPath(name).name)
        return not (is_unread or self._excluded.match(f"{root}/{name}/"))
