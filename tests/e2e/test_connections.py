"""Connections that are many, broken or idle, on the real binary."""

import contextlib
import random
import socket
import ssl
import struct
import time
from pathlib import Path

import grpc
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from saltmill.v1 import password_service_pb2 as messages

from tests.support.api import SANITIZED, Api, eventually, measures_memory, occupy, outcomes, serving
from tests.support.certificates import Authority
from tests.support.server import CHEAP, Server

DATA, HEADERS, SETTINGS = 0, 1, 4
ACKNOWLEDGE, END_OF_HEADERS = 1, 4
HASH_HEADERS = {
    b":method": b"POST",
    b":scheme": b"http",
    b":path": b"/saltmill.v1.PasswordService/Hash",
    b":authority": b"localhost",
    b"content-type": b"application/grpc",
    b"te": b"trailers",
}


def frame(kind, payload=b"", flags=0, stream=0):
    return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload


PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS)


def unfinished_call(number, size):
    """The headers of a connection's call, and the first `size` bytes of a longer request."""
    if number == 0:  # Enters them in HPACK's table, so that later calls take 15 bytes.
        headers = b"".join(b"@%c%b%c%b" % (len(k), k, len(v), v) for k, v in HASH_HEADERS.items())
    else:
        headers = bytes(0x80 | 62 + age for age in reversed(range(len(HASH_HEADERS))))
    stream = 2 * number + 1
    start = frame(DATA, struct.pack(">BI", 0, 200_000) + bytes(size), stream=stream)
    return frame(HEADERS, headers, END_OF_HEADERS, stream) + (start if size else b"")


def dial(server):
    host, port = server.target.rsplit(":", 1)
    return socket.create_connection((host, int(port)), timeout=30)


def threads_named(server, name):
    threads = Path(f"/proc/{server.process.pid}/task").iterdir()
    return [thread for thread in threads if (thread / "comm").read_text().strip() == name]


def cpu_seconds(thread):
    return int((thread / "schedstat").read_text().split()[0]) / 1e9


def test_connections_beyond_the_limit_are_closed():
    with serving(*CHEAP, "--max-connections", 2) as (server, api):
        second = Api(server.target)
        assert api.health() == second.health() == "SERVING"
        assert Api(server.target).start("Describe").code() == grpc.StatusCode.UNAVAILABLE
        second.channel.close()
        eventually(lambda: Api(server.target).start("Describe").exception() is None)


def test_connections_are_closed_at_their_maximum_age_without_losing_a_call():
    with Server(*CHEAP, "--max-connection-age", "300ms") as server:
        api = Api(server.target)
        states = []
        api.channel.subscribe(states.append, try_to_connect=True)
        eventually(lambda: grpc.ChannelConnectivity.READY in states)
        eventually(lambda: states[-1] == grpc.ChannelConnectivity.IDLE)
        api.channel.unsubscribe(states.append)
        assert api.Hash().hash


def test_a_large_node_spreads_connections_over_several_loops():
    flags = ["--workers", 17, "--min-failure-time", "5ms"]
    with serving(*CHEAP, *flags) as (server, api):
        stored = api.Hash(password=b"x").hash
        clients = [Api(server.target) for _ in range(6)]
        for client in clients:
            assert client.health() == "SERVING"
        passwords = [b"x", b"y"] * 20
        for client in clients:
            calls = [client.start("Verify", password=p, hash=stored) for p in passwords]
            assert [call.result().matches for call in calls] == [p == b"x" for p in passwords]
        loops = threads_named(server, "calls")
        assert len(loops) == 3
        assert all(cpu_seconds(loop) > 0.0005 for loop in loops)


def test_broken_connections_give_back_their_places():
    rng = random.Random(1)
    with serving(*CHEAP, "--max-connections", 3) as (server, api):
        assert api.Hash().hash
        for _ in range(300):
            with dial(server) as client, contextlib.suppress(OSError):
                if rng.random() < 0.5:  # Closes with a reset.
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                client.sendall(PREFACE[: rng.randrange(50)] + rng.randbytes(rng.randrange(30)))
                if rng.random() < 0.5:
                    client.shutdown(socket.SHUT_WR)
        assert api.Hash().hash

        def two_more_are_served():
            pair = [Api(server.target), Api(server.target)]
            with pair[0].channel, pair[1].channel:
                return all(one.start("Describe").exception() is None for one in pair)

        eventually(two_more_are_served)


@pytest.mark.skipif(SANITIZED, reason="UBSan needs descriptors of its own")
def test_out_of_descriptors_the_server_neither_spins_nor_stops_accepting():
    launcher = ["prlimit", "--nofile=40"]
    with serving(*CHEAP, "--workers", 1, launcher=launcher) as (server, api):
        assert api.Hash().hash
        (loop,) = threads_named(server, "calls")
        with contextlib.ExitStack() as stack:
            for _ in range(60):
                stack.enter_context(dial(server)).sendall(PREFACE)
            assert api.Hash().hash
            before = cpu_seconds(loop)
            time.sleep(1)
            assert cpu_seconds(loop) - before < 0.25
            server.wait_for_log("cannot accept connections: Too many open files")
        assert Api(server.target).Hash().hash


@pytest.fixture(params=[False, True], ids=["plaintext", "tls"])
def transport(request, tmp_path):
    """The server's flags, its authority's certificate if any, and its allowance in MiB."""
    if not request.param:
        return [], None, 64
    authority = Authority(tmp_path)
    identity = authority.issue("server")
    return ["--tls-cert", identity.cert, "--tls-key", identity.key], authority.cert, 144


@measures_memory
def test_every_connection_and_a_full_queue_fit_the_allowance(transport):
    flags, ca, allowance_mib = transport
    credentials = ca and grpc.ssl_channel_credentials(ca.read_bytes())
    one_job = ["--memory-budget", "4MiB", "--workers", 2, "--max-job-seconds", 86400]
    with Server(*CHEAP, *one_job, *flags) as server, contextlib.ExitStack() as stack:
        clients = [Api(server.target, credentials) for _ in range(512)]
        for client in clients:
            stack.enter_context(client.channel)
            client.start("Inspect", hash="x" * 40_000).exception()  # Touches all of its buffers.
        blocker = occupy(server, clients[0])
        calls = [client.start("Hash", password=b"x" * 4096) for client in clients * 3]
        eventually(lambda: sum(call.done() for call in calls) == 512)
        blocker.cancel()
        assert outcomes(calls) == {"OK": 1024, "OVERLOADED": 512}
        assert server.peak_mib() < 4 + allowance_mib


@measures_memory
def test_calls_with_large_headers_are_refused_before_they_fill_the_heap():
    one_job = ["--memory-budget", "4MiB", "--workers", 2, "--max-job-seconds", 86400]
    with serving(*CHEAP, *one_job) as (server, api):
        blocker = occupy(server, api)
        large = {"password": b"x" * 4096, "metadata": [("authorization", "x" * 7000)]}
        calls = [api.start("Hash", **large) for _ in range(1200)]
        eventually(
            lambda: sum(c.done() for c in calls) + server.metric("saltmill_queue_depth") == 1200
        )
        high = api.start("Hash", priority=messages.PRIORITY_HIGH, **large)
        blocker.cancel()
        assert high.result().hash
        counts = outcomes(calls)
        assert set(counts) == {"OK", "OVERLOADED"}
        assert 700 < counts["OK"] < 1024
        assert "filled their memory" not in server.log


def test_handshakes_and_health_stay_off_the_loop_that_takes_calls(tmp_path):
    authority = Authority(tmp_path)
    identity = authority.issue("server", key=rsa.generate_private_key(65537, 4096))
    flags = ["--tls-cert", identity.cert, "--tls-key", identity.key, "--workers", 1]
    tls = ssl.create_default_context(cafile=authority.cert)
    tls.set_alpn_protocols(["h2"])
    with Server(*CHEAP, *flags, "--health-listen", "127.0.0.1:0") as server:
        loops = {name: threads_named(server, name)[0] for name in ("calls", "handshakes", "health")}

        def busiest_loop(work):
            before = {name: cpu_seconds(loop) for name, loop in loops.items()}
            for _ in range(30):
                work()
            return max(loops, key=lambda name: cpu_seconds(loops[name]) - before[name])

        def shake_hands():
            tls.wrap_socket(dial(server), server_hostname="localhost").close()

        api = Api(server.target, grpc.ssl_channel_credentials(authority.cert.read_bytes()))
        assert api.Describe().workers == 1
        assert busiest_loop(shake_hands) == "handshakes"
        assert busiest_loop(Api(server.health_target).health) == "health"
        assert busiest_loop(api.Describe) == "calls"


def test_bursts_that_are_over_hold_no_memory_against_later_calls():
    with Server(*CHEAP) as server, contextlib.ExitStack() as stack:
        for _ in range(200):
            client = Api(server.target)
            stack.enter_context(client.channel)
            assert outcomes([client.start("Hash") for _ in range(20)]) == {"OK": 20}
        assert outcomes([client.start("Hash") for _ in range(500)]) == {"OK": 500}


@measures_memory
@pytest.mark.parametrize(
    ("idle", "senders", "calls", "size"), [(0, 8, 2000, 0), (500, 8, 2000, 0), (0, 500, 8, 16_000)]
)
def test_requests_that_never_finish_fit_the_allowance(transport, idle, senders, calls, size):
    flags, ca, allowance_mib = transport
    tls = ssl.create_default_context(cafile=ca)
    tls.set_alpn_protocols(["h2"])
    with Server(*CHEAP, "--memory-budget", "2MiB", *flags) as server:
        with contextlib.ExitStack() as stack:
            clients = []
            for _ in range(idle + senders):
                client = dial(server)
                client = tls.wrap_socket(client, server_hostname="localhost") if ca else client
                clients.append(stack.enter_context(client))
                client.sendall(PREFACE + frame(SETTINGS, flags=ACKNOWLEDGE))
            flood = b"".join(unfinished_call(number, size) for number in range(calls))
            for client in clients[idle:]:
                with contextlib.suppress(OSError):  # Short of memory, gRPC closes some.
                    client.sendall(flood)
            server.wait_for_log("filled their memory")
        credentials = ca and grpc.ssl_channel_credentials(ca.read_bytes())
        eventually(lambda: Api(server.target, credentials).start("Hash").exception() is None)
        assert server.peak_mib() < 2 + allowance_mib
