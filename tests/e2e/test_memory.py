"""The memory that connections and calls take beyond the budget, on the real binary."""

import contextlib
import socket

import grpc
import pytest
from saltmill.v1 import password_service_pb2 as messages

from tests.support.api import Api, eventually, measures_memory, occupy, outcomes, serving
from tests.support.certificates import Authority
from tests.support.http2 import (
    DATA,
    RST_STREAM,
    connect,
    connect_and_wait,
    deliver,
    dial,
    encrypt,
    frame,
    tls_context,
    unfinished_calls,
)
from tests.support.server import CHEAP, Server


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


def test_bursts_that_are_over_hold_no_memory_against_later_calls():
    with Server(*CHEAP) as server, contextlib.ExitStack() as stack:
        for _ in range(200):
            client = Api(server.target)
            stack.enter_context(client.channel)
            assert outcomes([client.start("Hash") for _ in range(20)]) == {"OK": 20}
        assert outcomes([client.start("Hash") for _ in range(500)]) == {"OK": 500}


def assert_serves_again(server, ca):
    credentials = ca and grpc.ssl_channel_credentials(ca.read_bytes())
    eventually(lambda: Api(server.target, credentials).start("Hash").exception() is None)


@measures_memory
@pytest.mark.parametrize(
    ("idle", "senders", "calls", "size"),
    [(0, 8, 2000, 0), (500, 8, 2000, 0), (0, 500, 2000, 0), (0, 500, 8, 16_000)],
)
def test_requests_that_never_finish_fit_the_allowance(transport, idle, senders, calls, size):
    flags, ca, allowance_mib = transport
    tls = ca and tls_context(ca)
    with Server(*CHEAP, "--memory-budget", "2MiB", *flags) as server:
        with contextlib.ExitStack() as stack:
            clients = [stack.enter_context(connect(server, tls)) for _ in range(idle + senders)]
            flood = unfinished_calls(calls, size)
            for client in clients[idle:]:
                with contextlib.suppress(OSError):  # Short of memory, gRPC closes some.
                    client.sendall(flood)
            server.wait_for_log("filled their memory")
        assert_serves_again(server, ca)
        assert server.peak_mib() < 2 + allowance_mib


@measures_memory
def test_memory_that_one_loop_has_freed_serves_the_next():
    loops = 4
    with Server(*CHEAP, "--memory-budget", "2MiB", "--workers", 8 * loops) as server:
        with contextlib.ExitStack() as stack:
            # The loops take connections in turn.
            clients = [stack.enter_context(connect_and_wait(server)) for _ in range(31 * loops)]
            peaks = []
            for loop in range(loops):
                for client in clients[loop::loops]:
                    deliver(client, unfinished_calls(20, 16_000))
                peaks.append(server.peak_mib())
                *others, last = clients[loop::loops]
                for client in others:  # The last one's calls keep the heap from shrinking.
                    client.shutdown(socket.SHUT_WR)
                    while client.recv(1 << 16):
                        pass
                deliver(last, b"")
        assert peaks[-1] < peaks[0] + 10
    assert "filled their memory" not in server.log


@measures_memory
def test_tls_records_that_end_together_fit_the_allowance(tmp_path):
    """Nothing of a record is decrypted before its last byte, which then opens 1,000 calls."""
    authority = Authority(tmp_path)
    identity = authority.issue("server")
    flags = ["--memory-budget", "2MiB", "--tls-cert", identity.cert, "--tls-key", identity.key]
    tls = tls_context(authority.cert)
    with Server(*CHEAP, *flags) as server:
        with contextlib.ExitStack() as stack:
            last_bytes = {}
            for _ in range(500):
                client = stack.enter_context(dial(server))
                record = encrypt(client, tls, unfinished_calls(1000, 0))
                client.sendall(record[:-1])
                last_bytes[client] = record[-1:]
            for client, last in last_bytes.items():
                with contextlib.suppress(OSError):
                    client.sendall(last)
            server.wait_for_log("filled their memory")
        assert_serves_again(server, authority.cert)
        assert server.peak_mib() < 2 + 144


@measures_memory
def test_holes_in_the_heap_count_against_the_allowance():
    with Server(*CHEAP, "--memory-budget", "2MiB") as server:
        with contextlib.ExitStack() as stack:
            clients = [stack.enter_context(connect_and_wait(server)) for _ in range(500)]
            # Calls that stay get small pieces, between the large ones of calls that are cancelled.
            cancelled, kept = range(1, 251, 2), range(251, 291, 2)
            deliver(clients[0], unfinished_calls(145, 1))
            for piece in range(5300):
                deliver(clients[0], frame(DATA, bytes(4070), stream=cancelled[piece % 125]))
                deliver(clients[0], frame(DATA, bytes(400), stream=kept[piece % 20]))
            deliver(clients[0], b"".join(frame(RST_STREAM, bytes(4), stream=s) for s in cancelled))
            fits_no_hole = b"\x00\x01a\x7f\xf9\x54" + b"x" * 11_000  # A header, in HPACK.
            for client in clients[1:9]:
                with contextlib.suppress(OSError):
                    client.sendall(unfinished_calls(1000, 0, fits_no_hole))
            server.wait_for_log("filled their memory")
        assert_serves_again(server, None)
        assert server.peak_mib() < 2 + 64
