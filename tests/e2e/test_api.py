"""What each call answers."""

import random
import re

import argon2
import grpc
import pytest
from argon2.low_level import Type, hash_secret, hash_secret_raw
from saltmill.v1 import password_service_pb2 as messages

from tests.support.api import refusal, serving, vectors
from tests.support.server import CHEAP

PASSWORD = "Tr0ub4dor \0 пароль ".encode()
SALT = b"sixteen byte slt"


def foreign(m=1024, t=2, p=1, kind=Type.ID, version=19, salt=SALT, tag=32):
    return hash_secret(PASSWORD, salt, t, m, p, tag, kind, version).decode()


def test_a_default_server_writes_what_libargon2_verifies_and_the_reverse():
    with serving() as (server, api):
        ours = api.Hash(password=PASSWORD).hash
        assert re.fullmatch(r"\$argon2id\$v=19\$m=65536,t=3,p=4\$[\w+/]{22}\$[\w+/]{43}", ours)
        assert argon2.PasswordHasher().verify(ours, PASSWORD)
        assert ours != api.Hash(password=PASSWORD).hash
        theirs = argon2.PasswordHasher().hash(PASSWORD)
        assert api.Verify(password=PASSWORD, hash=theirs) == messages.VerifyResponse(matches=True)
        assert re.search(r"\w+ kernels, \d+ workers, memory budget \d+ MiB", server.log)


@pytest.mark.parametrize("wrong", [b"", PASSWORD.strip(), PASSWORD.split(b"\0")[0], b"x" * 4096])
def test_a_wrong_password_is_a_mismatch_with_no_upgrade(api, wrong):
    assert api.Verify(password=wrong, hash=foreign(m=512)) == messages.VerifyResponse()


@pytest.mark.parametrize(
    ("settings", "weak"),
    [
        ({}, False),
        ({"p": 4}, False),
        ({"m": 2048, "t": 1}, False),
        ({"m": 512, "t": 8}, True),
        ({"t": 1}, True),
        ({"kind": Type.I}, True),
        ({"version": 16}, True),
        ({"salt": SALT[:15]}, True),
        ({"tag": 15}, True),
    ],
)
def test_a_match_upgrades_exactly_the_weak_hashes(api, settings, weak):
    stored = foreign(**settings)
    verdict = api.Verify(password=PASSWORD, hash=stored)
    assert verdict.matches
    assert bool(verdict.upgraded_hash) == weak
    assert list(api.Inspect(hash=stored).outdated_reasons) == [messages.OUTDATED_REASON_WEAK] * weak
    if weak:
        assert verdict.upgraded_hash.startswith("$argon2id$v=19$m=1024,t=2,p=1$")
        assert argon2.PasswordHasher().verify(verdict.upgraded_hash, PASSWORD)


def test_a_named_profile_decides_what_is_written(api):
    assert "m=2048,t=3,p=2" in api.Hash(password=PASSWORD, profile="strong").hash
    verdict = api.Verify(password=PASSWORD, hash=foreign(), profile="strong")
    assert "m=2048,t=3,p=2" in verdict.upgraded_hash


def test_an_unknown_account_and_a_cheap_mismatch_cost_the_profile():
    with serving() as (server, api):
        assert not api.Verify(password=b"no such account", unknown_account=True).matches
        assert server.metric("saltmill_hash_duration_seconds_count", algorithm="argon2id") == 1
        assert not api.Verify(password=b"x", hash="{SHA}" + "A" * 27 + "=").matches
        assert server.metric("saltmill_hash_duration_seconds_count", algorithm="argon2id") == 2


@pytest.mark.parametrize("isa", ["auto", "portable"])
def test_derive_key_gives_every_argon2_vector(isa):
    with serving(*CHEAP, "--isa", isa) as (_, api):
        assert isa in ("auto", api.Describe().isa)
        for v in vectors("argon2.jsonl"):
            key = api.DeriveKey(
                scheme=f"argon2{v['type']}:m={v['m_kib']},t={v['t']},p={v['p']},v={v['version']}",
                password=bytes.fromhex(v["password_hex"]),
                salt=bytes.fromhex(v["salt_hex"]),
                secret=bytes.fromhex(v["secret_hex"]),
                associated_data=bytes.fromhex(v["ad_hex"]),
                key_length=len(v["output_hex"]) // 2,
            ).key
            assert key.hex() == v["output_hex"]


def test_concurrent_random_parameters_agree_with_libargon2(api):
    rng = random.Random(2)
    cases = []
    for _ in range(60):
        p, t, version = rng.randint(1, 9), rng.randint(1, 4), rng.choice([16, 19])
        m, length = rng.randint(8 * p, rng.choice([200, 200, 16_000])), rng.randint(4, 4096)
        kind = rng.choice([Type.D, Type.I, Type.ID])
        password, salt = rng.randbytes(rng.randint(0, 300)), rng.randbytes(rng.randint(8, 70))
        scheme = f"argon2{kind.name.lower()}:m={m},t={t},p={p},v={version}"
        call = api.start(
            "DeriveKey", scheme=scheme, password=password, salt=salt, key_length=length
        )
        cases.append((scheme, call, (password, salt, t, m, p, length, kind, version)))
        if len(cases) > 2:
            cases[-3][1].result()  # Three at a time, which no slow machine would shed.
    for scheme, call, arguments in cases:
        assert call.result().key == hash_secret_raw(*arguments), scheme


def test_inspect_describes_a_hash_without_its_salt_or_tag(api):
    stored = foreign(m=512)
    answer = api.Inspect(hash=stored)
    assert (answer.algorithm, answer.memory_bytes, answer.outdated) == ("argon2id", 512 << 10, True)
    assert answer.scheme == "argon2id:m=512,t=2,p=1"
    assert not any(part in str(answer) for part in stored.split("$")[-2:])
    batch = api.InspectBatch(requests=[{"hash": stored}, {"hash": "nonsense"}]).results
    assert batch[0].inspection == answer
    assert batch[1].failure.reason == "UNKNOWN_FORMAT"


def test_describe_reports_the_flags():
    flags = ["--workers", 3, "--memory-budget", "0.25GiB", "--max-job-seconds", 2.5]
    with serving(*CHEAP, *flags) as (_, api):
        node = api.Describe()
        assert (node.workers, node.max_job_seconds) == (3, 2.5)
        assert node.memory_budget_bytes == node.max_job_memory_bytes == 256 << 20
        assert [(p.name, p.scheme) for p in node.profiles] == [
            ("default", "argon2id:m=1024,t=2,p=1")
        ]
        assert node.kernels["argon2id"] == node.isa


GOOD = foreign()
DERIVE = {"scheme": "argon2id:m=64,t=1,p=1", "salt": SALT, "key_length": 32}


@pytest.mark.parametrize(
    ("method", "fields", "reason", "cause"),
    [
        ("Hash", {"password": b"x" * 4097}, "INVALID_INPUT", "4096"),
        ("Hash", {"subject": b"x" * 1025}, "INVALID_INPUT", "1024"),
        ("Hash", {"profile": "hunter2"}, "UNKNOWN_PROFILE", "default, strong"),
        ("Hash", {"priority": 9}, "INVALID_INPUT", "priority"),
        ("Verify", {"hash": GOOD, "password": b"x" * 4097}, "INVALID_INPUT", "4096"),
        ("Verify", {"unknown_account": True, "password": b"x" * 4097}, "INVALID_INPUT", "4096"),
        ("Verify", {"hash": GOOD, "unknown_account": True}, "INVALID_INPUT", "unknown_account"),
        ("Verify", {}, "MALFORMED_HASH", "empty"),
        ("Verify", {"hash": "hunter2"}, "UNKNOWN_FORMAT", "format"),
        ("Verify", {"hash": GOOD[:-2]}, "MALFORMED_HASH", "base64"),
        ("Verify", {"hash": GOOD + "A" * 2000}, "MALFORMED_HASH", "1024"),
        ("Verify", {"hash": GOOD.replace("m=1024", "m=4294968320")}, "MALFORMED_HASH", "m"),
        ("Verify", {"hash": GOOD.replace("m=1024", "m=4294967295")}, "COST_TOO_HIGH", "memory"),
        ("Inspect", {"hash": GOOD.replace("t=2", "t=4294967295")}, "COST_TOO_HIGH", "seconds"),
        ("InspectBatch", {"requests": [{}] * 129}, "INVALID_INPUT", "128"),
        ("DeriveKey", {**DERIVE, "scheme": "md5"}, "INVALID_SCHEME", "argon2id"),
        (
            "DeriveKey",
            {**DERIVE, "scheme": "argon2id:m=4194304,t=1,p=1"},
            "COST_TOO_HIGH",
            "4096 MiB",
        ),
        ("DeriveKey", {**DERIVE, "key_length": 4097}, "INVALID_INPUT", "4096"),
        ("DeriveKey", {**DERIVE, "key_length": 3}, "INVALID_INPUT", "4"),
        ("DeriveKey", {**DERIVE, "salt": b"short"}, "INVALID_INPUT", "8"),
        ("DeriveKey", {**DERIVE, "secret": b"x" * 4097}, "INVALID_INPUT", "4096"),
    ],
)
def test_bad_input_gets_its_reason_and_cause(api, method, fields, reason, cause):
    code, got_reason, message = refusal(getattr(api, method), **fields)
    assert code == ("FAILED_PRECONDITION" if reason == "COST_TOO_HIGH" else "INVALID_ARGUMENT")
    assert got_reason == reason
    assert cause in message
    assert not any(secret in message for secret in ["hunter2", GOOD[-20:-2], "xxxx"])


def test_an_oversize_message_is_refused(api):
    with pytest.raises(grpc.RpcError) as caught:
        api.Hash(password=b"x" * (300 << 10))
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_metrics_count_calls_and_neither_they_nor_the_log_hold_a_request():
    with serving(*CHEAP, "--workers", 2, "--memory-budget", "64MiB") as (server, api):
        stored = api.Hash(password=b"hunter2", subject=b"alice").hash
        api.Verify(password=b"hunter2", hash=stored, priority=messages.PRIORITY_HIGH)
        api.Verify(password=b"hunter3", hash=stored)
        refusal(api.Verify, hash="hunter2")
        refusal(api.Hash, profile="alice")
        metric = server.metric
        assert metric("saltmill_requests_total", method="Verify", code="OK") == 2
        assert metric("saltmill_requests_total", code="INVALID_ARGUMENT") == 2
        assert metric("saltmill_rejections_total", reason="UNKNOWN_FORMAT") == 1
        assert metric("saltmill_request_duration_seconds_count", method="Hash") == 1
        assert metric("saltmill_queue_wait_seconds_count") == 3
        assert metric("saltmill_verifications_total", algorithm="argon2id", outcome="match") == 1
        assert metric("saltmill_verifications_total", outcome="mismatch") == 1
        assert metric("saltmill_worker_busy_seconds_total", priority="high") > 0
        assert metric("saltmill_worker_busy_seconds_total", priority="low") == 0
        assert metric("saltmill_workers") == 2
        assert metric("saltmill_memory_budget_bytes") == 64 << 20
        assert metric("saltmill_build_info", isa=api.Describe().isa) == 1
        public = server.metrics_text() + server.log
    assert not any(secret in public for secret in ["hunter", "alice", stored[-20:]])
