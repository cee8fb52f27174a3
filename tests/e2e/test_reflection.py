"""gRPC's reflection protocol, on the real binary."""

import json
import re
import subprocess

import argon2
import grpc
import pytest
from google.protobuf import descriptor_pb2, empty_pb2, unknown_fields

from tests.support.api import serving
from tests.support.server import CHEAP, ROOT

# The protocol's field numbers.
BY_NAME, BY_SYMBOL, BY_EXTENSION, EXTENSIONS_OF = 3, 4, 5, 6
ORIGINAL_REQUEST, FILES, EXTENSIONS, ERROR = 2, 4, 5, 7
NOT_FOUND, UNIMPLEMENTED = 5, 12


@pytest.fixture(scope="module")
def channel():
    with serving(*CHEAP) as (_, api):
        yield api.channel


def ask(channel, *requests, version="v1"):
    method = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
    return list(channel.stream_stream(method)(iter(requests), timeout=60))


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


def values(message, number):
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [one.data for one in fields if one.field_number == number]


def test_grpcurl_needs_no_proto_file():
    with serving(*CHEAP) as (server, _):

        def grpcurl(*arguments, request=""):
            command = [ROOT / ".tools/python/bin/grpcurl", "-plaintext", "-d", "@", server.target]
            done = subprocess.run(
                [*command, *arguments], input=request, text=True, capture_output=True
            )
            return done.stdout + done.stderr

        service = "saltmill.v1.PasswordService"
        assert service in grpcurl("list")
        for listed in re.findall(r"^\S+$", grpcurl("list"), re.MULTILINE):
            assert f"{listed} is a service" in grpcurl("describe", listed)
        stored = json.loads(grpcurl(f"{service}/Hash", request='{"password": "cHc="}'))["hash"]
        assert argon2.PasswordHasher().verify(stored, "pw")
        assert "UNKNOWN_FORMAT" in grpcurl(f"{service}/Inspect", request='{"hash": "x"}')
        assert json.loads(grpcurl("grpc.health.v1.Health/Check", request="{}")) == {
            "status": "SERVING"
        }


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_one_stream_answers_each_kind_of_request(channel, version):
    known = [
        field(BY_SYMBOL, b"saltmill.v1.PasswordService.Verify"),
        field(BY_NAME, b"reflection_v1alpha.proto"),
        field(EXTENSIONS_OF, b"saltmill.v1.HashRequest"),
    ]
    unknown = [field(number, b"nothing") for number in (BY_NAME, BY_SYMBOL, EXTENSIONS_OF)]
    requests = [*known, *unknown, field(BY_EXTENSION, field(1, b"saltmill.v1.HashRequest")), b""]
    answers = ask(channel, *requests, version=version)
    assert [values(answer, ORIGINAL_REQUEST)[0] for answer in answers] == requests

    def packages(answer):
        files = values(values(answer, FILES)[0], 1)
        return [descriptor_pb2.FileDescriptorProto.FromString(file).package for file in files]

    assert packages(answers[0])[0] == "saltmill.v1"
    assert packages(answers[1]) == ["grpc.reflection.v1alpha", "grpc.reflection.v1"]
    assert values(answers[2], EXTENSIONS) == [field(1, b"saltmill.v1.HashRequest")]
    codes = [values(values(answer, ERROR)[0], 1)[0] for answer in answers[3:]]
    assert codes == [NOT_FOUND] * 4 + [UNIMPLEMENTED]


@pytest.mark.parametrize(
    ("sent", "code", "cause"),
    [
        (b"\x7b\x7c" * 130_000, "RESOURCE_EXHAUSTED", "at most 1024 bytes"),  # 12 MiB if parsed.
        (b"\xff", "INVALID_ARGUMENT", "no ServerReflectionRequest"),
    ],
    ids=["padded", "broken"],
)
def test_a_bad_request_ends_its_stream(channel, sent, code, cause):
    with pytest.raises(grpc.RpcError) as caught:
        ask(channel, sent)
    assert caught.value.code().name == code
    assert cause in caught.value.details()


def test_an_unknown_method_is_unimplemented(channel):
    call = channel.unary_unary("/saltmill.v1.PasswordService/Nothing").future(b"", timeout=60)
    assert call.code() == grpc.StatusCode.UNIMPLEMENTED
