"""GitHub's device flow, by which a person proves that a login is theirs. PyGithub does not have it."""

import re
from typing import Any, Literal

from pydantic.dataclasses import dataclass

from integrations.github import parse
from integrations.github.client import GitHub
from integrations.github.errors import GitHubError, checked
from integrations.github.values import Account


@dataclass(frozen=True)
class Code:
    device_code: str
    user_code: str
    url: str
    seconds: int


class DeviceFlow:
    def __init__(self, client_id: str, api_url: str) -> None:
        self._client_id, self._api_url = client_id, api_url
        self._web_url = re.sub(r"(?<=://)api\.|/api/v3$", "", api_url)

    @checked
    async def begin(self) -> Code:
        """It asks for no scope: the token is used once, to learn whose it is."""
        reply = await self._post("/login/device/code")
        if "error" in reply:
            raise GitHubError("refused", "the device flow is not enabled for this client id")
        return Code(reply["device_code"], reply["user_code"], reply["verification_uri"], reply["expires_in"])

    @checked
    async def poll(self, device_code: str) -> Account | Literal["pending", "expired"]:
        grant = "urn:ietf:params:oauth:grant-type:device_code"
        reply = await self._post("/login/oauth/access_token", device_code=device_code, grant_type=grant)
        if "error" in reply:
            return "pending" if reply["error"] in ("authorization_pending", "slow_down") else "expired"
        github = GitHub(parse.string(reply["access_token"] or None), self._api_url)
        try:
            return (await github.whoami())[0]
        finally:
            github.close()

    async def _post(self, path: str, **form: str) -> dict[str, Any]:
        import aiohttp  # slow to import, and seldom needed

        try:
            async with (
                aiohttp.ClientSession(trust_env=True, timeout=aiohttp.ClientTimeout(15), raise_for_status=True) as http,
                http.post(
                    self._web_url + path,
                    data={"client_id": self._client_id, **form},
                    headers={"Accept": "application/json"},
                ) as response,
            ):
                return dict(await response.json())
        except (aiohttp.ClientError, TimeoutError) as error:
            raise GitHubError("down", type(error).__name__) from None
