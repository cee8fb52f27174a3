"""A throwaway certificate authority, for tests of TLS."""

import datetime
import ipaddress
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@dataclass
class Identity:
    cert: Path
    key: Path


def _alternative_name(text):
    if "://" in text:
        return x509.UniformResourceIdentifier(text)
    if text[0].isdigit():
        return x509.IPAddress(ipaddress.ip_address(text))
    return x509.DNSName(text)


def _name(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


class Authority:
    """Writes its own certificate to `self.cert`, and those it issues beside it."""

    def __init__(self, folder, name="ca"):
        self._folder, self._name = Path(folder), name
        self._key = ec.generate_private_key(ec.SECP256R1())
        self.cert = self._sign(name, self._key, x509.BasicConstraints(True, None), days=30)

    def issue(self, name, *alternative_names, days=30, key=None):
        """Alternative names are DNS names, IP addresses or URIs. The default suits a server."""
        names = alternative_names or ("localhost", "127.0.0.1")
        key = key or ec.generate_private_key(ec.SECP256R1())
        key_path = self._folder / f"{name}.key"
        key_path.write_bytes(
            key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
        )
        extension = x509.SubjectAlternativeName(map(_alternative_name, names))
        return Identity(self._sign(name, key, extension, days), key_path)

    def _sign(self, name, key, extension, days):
        now = datetime.datetime.now(datetime.UTC)
        certificate = (
            x509.CertificateBuilder(_name(self._name), _name(name), key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - datetime.timedelta(days=7))
            .not_valid_after(now + datetime.timedelta(days=days))
            .add_extension(extension, critical=False)
            .sign(self._key, hashes.SHA256())
        )
        path = self._folder / f"{name}.crt"
        path.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
        return path
