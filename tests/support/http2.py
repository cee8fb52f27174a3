"""Raw HTTP/2, for what no gRPC client would send."""

import socket
import ssl
import struct

DATA, HEADERS, RST_STREAM, SETTINGS = 0, 1, 3, 4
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
GREETING = PREFACE + frame(SETTINGS, flags=ACKNOWLEDGE)


def unfinished_call(number, size, more_headers=b""):
    """The headers of a connection's call, and the first `size` bytes of a longer request."""
    if number == 0:  # Enters them in HPACK's table, so that later calls take 15 bytes.
        headers = b"".join(b"@%c%b%c%b" % (len(k), k, len(v), v) for k, v in HASH_HEADERS.items())
    else:
        headers = bytes(0x80 | 62 + age for age in reversed(range(len(HASH_HEADERS))))
    stream = 2 * number + 1
    start = frame(DATA, struct.pack(">BI", 0, 200_000) + bytes(size), stream=stream)
    return frame(HEADERS, headers + more_headers, END_OF_HEADERS, stream) + (start if size else b"")


def unfinished_calls(count, size, more_headers=b""):
    return b"".join(unfinished_call(number, size, more_headers) for number in range(count))


def dial(server):
    host, port = server.target.rsplit(":", 1)
    return socket.create_connection((host, int(port)), timeout=30)


def tls_context(ca):
    tls = ssl.create_default_context(cafile=ca)
    tls.set_alpn_protocols(["h2"])
    return tls


def connect(server, tls=None):
    client = dial(server)
    client = tls.wrap_socket(client, server_hostname="localhost") if tls else client
    client.sendall(GREETING)
    return client


def connect_and_wait(server):
    """A connection on which the server owes no acknowledgement, as `deliver` needs."""
    client = connect(server)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    await_acknowledgement(client)
    return client


def deliver(client, frames):
    """Returns once the server has read them. A PING in place of SETTINGS would count as abuse."""
    client.sendall(frames + frame(SETTINGS))
    await_acknowledgement(client)


def await_acknowledgement(client):
    received = b""
    while frame(SETTINGS, flags=ACKNOWLEDGE) not in received:
        received += receive(client)


def receive(client):
    more = client.recv(1 << 16)
    assert more, "the server closed the connection"
    return more


def encrypt(client, tls, plaintext):
    """Shakes hands and greets on `client`, and returns the bytes that would send `plaintext`."""
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    session = tls.wrap_bio(incoming, outgoing, server_hostname="localhost")
    while True:
        try:
            session.do_handshake()
            break
        except ssl.SSLWantReadError:
            client.sendall(outgoing.read())
            incoming.write(receive(client))
    session.write(GREETING)
    client.sendall(outgoing.read())
    session.write(plaintext)
    return outgoing.read()
