"""Connections that are many, broken or idle, on the real binary."""

import contextlib
import random
import socket
import struct
import time
from pathlib import Path

import grpc
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.api import SANITIZED, Api, eventually, serving
from tests.support.certificates import Authority
from tests.support.http2 import PREFACE, dial, tls_context
from tests.support.server import CHEAP, Server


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


def test_handshakes_and_health_stay_off_the_loop_that_takes_calls(tmp_path):
    authority = Authority(tmp_path)
    identity = authority.issue("server", key=rsa.generate_private_key(65537, 4096))
    flags = ["--tls-cert", identity.cert, "--tls-key", identity.key, "--workers", 1]
    tls = tls_context(authority.cert)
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
