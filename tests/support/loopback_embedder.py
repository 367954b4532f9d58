"""An embeddings API on loopback. A text always gets the same vector."""

import random
from contextlib import asynccontextmanager

from aiohttp import web


@asynccontextmanager
async def loopback_embedder():
    async def embed(request):
        chances = map(random.Random, (await request.json())["input"])
        rows = [{"index": n, "embedding": [chance.gauss() for _ in range(16)]} for n, chance in enumerate(chances)]
        return web.json_response({"data": rows})

    app = web.Application()
    app.router.add_post("/embeddings", embed)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
