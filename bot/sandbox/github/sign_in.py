"""The sandbox's other ways to get a token: the device flow, and an app's installation."""

import secrets
from collections.abc import Callable
from datetime import datetime, timedelta

import jwt
from aiohttp import web

CLIENT_ID = "sandbox-client"
INSTALLATION_TOKEN = "sandbox-installation-token"


class SignIn:
    def __init__(self, now: Callable[[], datetime]) -> None:
        self._now = now
        self._codes: dict[str, tuple[str, datetime]] = {}
        self._approved: dict[str, str] = {}
        self.logins: dict[str, str] = {}
        """Whose each user token is."""
        self.app_public_key = ""
        self.app_permissions = {"issues": "write", "pull_requests": "write"}

    def approve(self, user_code: str, login: str) -> None:
        """A person enters the code in their browser."""
        self._approved[user_code] = login

    def handles(self, request: web.Request) -> bool:
        return request.path.startswith("/login/") or request.path.endswith("/access_tokens")

    async def answer(self, request: web.Request) -> web.Response:
        if request.path.endswith("/access_tokens"):
            return self._installation(request)
        form = await request.post()
        if form.get("client_id") != CLIENT_ID:
            return web.json_response({"error": "incorrect_client_credentials"})
        return web.json_response(
            self._code() if request.path.endswith("/code") else self._token(str(form["device_code"]))
        )

    def _code(self) -> dict[str, object]:
        device, user = secrets.token_hex(20), f"{secrets.token_hex(2)}-{secrets.token_hex(2)}".upper()
        self._codes[device] = user, self._now() + timedelta(minutes=15)
        url = "https://github.com/login/device"
        return {"device_code": device, "user_code": user, "verification_uri": url, "expires_in": 900, "interval": 5}

    def _token(self, device: str) -> dict[str, str]:
        if device not in self._codes or self._codes[device][1] < self._now():
            return {"error": "expired_token"}
        if self._codes[device][0] not in self._approved:
            return {"error": "authorization_pending"}
        token = secrets.token_hex(20)
        self.logins[token] = self._approved[self._codes.pop(device)[0]]
        return {"access_token": token, "token_type": "bearer"}

    def _installation(self, request: web.Request) -> web.Response:
        try:
            jwt.decode(request.headers.get("Authorization", "").removeprefix("Bearer "), self.app_public_key, ["RS256"])
        except jwt.PyJWTError:
            return web.json_response({"message": "A JSON web token could not be decoded"}, status=401)
        token = {"token": INSTALLATION_TOKEN, "expires_at": "2099-01-01T00:00:00Z", "permissions": self.app_permissions}
        return web.json_response(token, status=201)
