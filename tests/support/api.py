"""Calls a server through the bare generated stubs, with no SDK and no retries in between."""

import collections
import contextlib
import json
import os
import time

import grpc
import pytest
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from saltmill.v1 import password_service_pb2 as messages
from saltmill.v1 import password_service_pb2_grpc as services

from tests.support.server import ROOT, Server

# Minutes of work in little memory: it ends only when cancelled.
ENDLESS = {"scheme": "argon2id:m=4096,t=1000000,p=1", "salt": b"12345678", "key_length": 32}

SANITIZED = "SALTMILL_TEST_SANITIZED" in os.environ
measures_memory = pytest.mark.skipif(SANITIZED, reason="a sanitizer's own memory would be counted")


class Api:
    """`api.Hash(password=b"x")` calls; `api.start("Hash", password=b"x")` returns a future."""

    def __init__(self, target, credentials=None):
        options = [("grpc.enable_retries", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = (
            grpc.secure_channel(target, credentials, options)
            if credentials
            else grpc.insecure_channel(target, options)
        )
        self._stub = services.PasswordServiceStub(self.channel)

    def start(self, method, timeout=60, metadata=None, **fields):
        request = getattr(messages, f"{method}Request")(**fields)
        return getattr(self._stub, method).future(request, timeout=timeout, metadata=metadata)

    def __getattr__(self, method):
        return lambda **fields: self.start(method, **fields).result()

    def health(self, service=""):
        request = health_pb2.HealthCheckRequest(service=service)
        answer = health_pb2_grpc.HealthStub(self.channel).Check(request, timeout=30)
        return health_pb2.HealthCheckResponse.ServingStatus.Name(answer.status)


@contextlib.contextmanager
def serving(*flags, **options):
    """Yields a fresh server and an Api for it."""
    with Server(*flags, **options) as server:
        api = Api(server.target)
        with api.channel:
            yield server, api


def reason_of(error):
    """The reason in a failed call's ErrorInfo, decoded with Google's own message types."""
    status = status_pb2.Status.FromString(
        dict(error.trailing_metadata())["grpc-status-details-bin"]
    )
    info = error_details_pb2.ErrorInfo()
    assert status.details[0].Unpack(info)
    assert (status.code, status.message) == (error.code().value[0], error.details())
    assert info.domain == "saltmill"
    return info.reason


def refusal(call, **fields):
    """Makes a call that must fail, and returns its code's name, reason and message."""
    with pytest.raises(grpc.RpcError) as caught:
        call(**fields)
    return caught.value.code().name, reason_of(caught.value), caught.value.details()


def eventually(holds, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := holds()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def outcomes(calls):
    def outcome(call):
        error = call.exception()
        if call.code() == grpc.StatusCode.UNAVAILABLE:
            return reason_of(error)
        return call.code().name

    return collections.Counter(map(outcome, calls))


def occupy(server, api):
    """Gives a worker to a job that ends only when the returned call is cancelled."""
    call = api.start("DeriveKey", timeout=None, **ENDLESS)
    eventually(lambda: server.metric("saltmill_memory_leased_bytes") == 4 << 20)
    return call


def vectors(file_name):
    lines = (ROOT / "tests" / "vectors" / file_name).read_text().splitlines()
    return [json.loads(line) for line in lines]
