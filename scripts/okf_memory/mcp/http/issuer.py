"""Verifying OAuth access tokens against the keys that their issuer publishes."""

import asyncio
import logging
import time
from urllib.parse import urlsplit

import httpx2
import jwt
from mcp.server.auth.provider import AccessToken

from okf_memory.errors import CannotRun
from okf_memory.mcp.http.addresses import check_url, is_loopback
from okf_memory.mcp.http.served_tools import READ, WRITE

# The SDK can only require every scope of a list, so a token with either of ours is given this too.
EITHER_SCOPE = f"{READ} or {WRITE}"
# With a symmetric key, whoever can verify a token can make one.
_ALGORITHM_FAMILIES = ("RS", "PS", "ES", "Ed")
_CLOCK_SKEW_SECONDS = 30
_TIMEOUT_SECONDS = 5
_FRESH_SECONDS = 300  # how long a key that the issuer has withdrawn may still pass
_OUTAGE_SECONDS = 3600  # how long keys pass while the issuer is down
_RETRY_SECONDS = 30
_SECONDS_BETWEEN_FETCHES = 1

_log = logging.getLogger("okf")


class Issuer:
    """The SDK's token verifier, for tokens that the issuer at `url` has made for `audience`."""

    def __init__(self, url: str, audience: str) -> None:
        self.url, self._keys_url = _discover(url)
        self._audiences = [audience.rstrip("/"), audience.rstrip("/") + "/"]
        self._keys = _fetch_keys(self._keys_url)
        self._fetched_at = self._tried_at = time.monotonic()
        self._fetching = asyncio.Lock()

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            return await self._read(token)
        except (jwt.PyJWTError, ValueError) as error:
            _log.warning("A token was refused: %.200r", error)
            return None

    async def _read(self, token: str) -> AccessToken:
        key = await self._key_named(jwt.get_unverified_header(token).get("kid"))
        claims = jwt.decode(
            token,
            key,
            algorithms=[key.algorithm_name],
            audience=self._audiences,
            issuer=self.url,
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )
        if not claims["sub"]:
            raise jwt.MissingRequiredClaimError("sub")
        granted = _words_of(claims.get("scope")) + _words_of(claims.get("scp"))
        scopes = [scope for scope in (READ, WRITE) if scope in granted]
        if scopes:
            scopes.append(EITHER_SCOPE)
        return AccessToken(
            token=token,
            client_id=str(claims.get("client_id", "")),
            subject=claims["sub"],
            scopes=scopes,
            expires_at=int(claims["exp"]),
            claims=claims,
        )

    async def _key_named(self, key_id: str | None) -> jwt.PyJWK:
        now = time.monotonic()
        is_due = now - self._fetched_at > _FRESH_SECONDS and now - self._tried_at > _RETRY_SECONDS
        if is_due or self._known_key(key_id) is None:
            await self._refresh(now)
        key = self._known_key(key_id)
        if key is None:
            raise jwt.InvalidKeyError("the issuer is not known to have its key")
        return key

    def _known_key(self, key_id: str | None) -> jwt.PyJWK | None:
        if time.monotonic() - self._fetched_at > _OUTAGE_SECONDS:
            return None
        if key_id is None and len(self._keys) == 1:
            return self._keys[0]
        return next((key for key in self._keys if key.key_id == key_id), None)

    async def _refresh(self, wanted_at: float) -> None:
        """Fetch the keys, once for all who are waiting, so that bad tokens flood no issuer."""
        async with self._fetching:
            if self._tried_at > wanted_at:
                return
            await asyncio.sleep(self._tried_at + _SECONDS_BETWEEN_FETCHES - time.monotonic())
            self._tried_at = time.monotonic()
            try:
                self._keys = await asyncio.to_thread(_fetch_keys, self._keys_url)
                self._fetched_at = self._tried_at
            except CannotRun as error:
                _log.warning("%s", error)


def _words_of(claim: object) -> list[object]:
    """Issuers give scopes as one text or as a list."""
    if isinstance(claim, str):
        return [*claim.split()]
    if isinstance(claim, list):
        return claim
    return []


def _discover(url: str) -> tuple[str, str]:
    """The issuer's name as its tokens spell it, and the URL of its keys."""
    issuer = url.rstrip("/")
    parts = urlsplit(issuer)
    metadata = _fetch_object(
        f"{issuer}/.well-known/openid-configuration",
        f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}",
    )
    name = str(metadata.get("issuer"))
    if name.rstrip("/") != issuer:
        raise CannotRun(f"{url} says that the issuer is {name!r}. If so, give that as --issuer.")
    keys_url = str(metadata.get("jwks_uri"))
    check_url("The issuer's jwks_uri", keys_url, needs_tls=True)
    return name, keys_url


def _fetch_keys(url: str) -> list[jwt.PyJWK]:
    try:
        keys = jwt.PyJWKSet.from_dict(_fetch_object(url)).keys
    except jwt.PyJWTError as error:
        raise CannotRun(f"{url} has no key to verify tokens with: {error}.") from None
    keys = [key for key in keys if key.public_key_use in ("sig", None)]
    keys = [key for key in keys if key.algorithm_name.startswith(_ALGORITHM_FAMILIES)]
    if not keys:
        raise CannotRun(f"{url} has no public signing key. Have the issuer sign with RS256.")
    return keys


def _fetch_object(*urls: str) -> dict[str, object]:
    """The JSON object at the first of `urls` that has one. No redirect is followed."""
    problems = []
    for url in urls:
        may_use_proxy = not is_loopback(urlsplit(url).hostname or "")
        try:
            response = httpx2.get(url, timeout=_TIMEOUT_SECONDS, trust_env=may_use_proxy)
            if response.status_code != 200:
                problems.append(f"{url} answers {response.status_code}")
            elif isinstance(found := response.json(), dict):
                return found
            else:
                problems.append(f"{url} has no JSON object")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            problems.append(f"{url}: {error}")
    raise CannotRun(f"Cannot read from the issuer ({'; '.join(problems)}). Check --issuer.")
