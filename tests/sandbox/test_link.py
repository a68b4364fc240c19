import asyncio
import random
import socket
from contextlib import asynccontextmanager

import pytest

from stripe_gym.sandbox.guest.link import Link


async def joined():
    return [await asyncio.open_connection(sock=each) for each in socket.socketpair()]


@asynccontextmanager
async def linked(dial=None, **handlers):
    ends = await joined()
    near, far = Link(ends[0], {}, None), Link(ends[1], handlers, dial)
    serving = asyncio.gather(near.serve(), far.serve())
    yield near
    ends[0][1].close()
    await serving


@asynccontextmanager
async def tunnelled(greeting=b""):
    """A client's streams, and a server's."""
    (client, entrance), (way_out, server) = await joined(), await joined()
    server[1].write(greeting)

    async def dial(port):
        return way_out

    async with linked(dial) as link:
        carrying = asyncio.create_task(link.tunnel(80, entrance))
        yield client, server
        for _, writer in (client, server, way_out):
            if not writer.is_closing():
                writer.transport.abort()
    await carrying


@pytest.mark.parametrize("seed", range(5))
def test_a_tunnel_carries_every_byte_in_order_and_then_the_end(seed):
    draws = random.Random(seed)
    pieces = [draws.randbytes(draws.choice([1, 100, 65_536, 200_001])) for _ in range(40)]

    async def play():
        async with tunnelled(b"first") as (client, server):
            received = asyncio.create_task(client[0].read())
            for piece in pieces:
                server[1].write(piece)
                await asyncio.sleep(0)
            server[1].close()
            return await received

    assert asyncio.run(play()) == b"first" + b"".join(pieces)


def test_a_reader_that_stops_holds_the_sender_back():
    async def play():
        async with tunnelled() as (client, _):
            client[1].write(bytes(16 << 20))
            for _ in range(5000):
                await asyncio.sleep(0)
            return client[1].transport.get_write_buffer_size()

    assert asyncio.run(play()) > 14 << 20


def test_what_is_told_comes_before_a_later_call():
    heard = []

    async def note(call, _):
        heard.append(call["number"])
        return {}, b""

    async def play():
        async with linked(note=note) as link:
            link.tell("note", number=1)
            await link.call("note", number=2)

    asyncio.run(play())
    assert heard == [1, 2]


def test_a_request_ends_when_the_link_does():
    async def play():
        pieces, ends = [], await joined()
        link = Link(ends[0], {}, None)
        link.ask(80, b"never answered", pieces.append)
        ends[1][1].close()
        await link.serve()
        link.ask(80, b"too late", pieces.append)
        ends[0][1].close()
        return pieces

    assert asyncio.run(play()) == [b"", b""]
