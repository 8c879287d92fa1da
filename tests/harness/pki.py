"""A throwaway certificate authority."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from .system import LOOPBACK, Word, find_program

SERVER_NAME = "api.forester.test"  # in server certificates but in no DNS, for tls-server-name


class KeyPair(NamedTuple):
    cert: Path
    key: Path


class Authority:
    def __init__(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._issued = 0
        self.cert, self._key = self._certify(f"/CN={folder.name}")

    def client(self, user: str, *groups: str) -> KeyPair:
        return self._issue(f"/CN={user}" + "".join(f"/O={group}" for group in groups), "extendedKeyUsage=clientAuth")

    def server(self, names: str = f"IP:{LOOPBACK},DNS:localhost,DNS:{SERVER_NAME}") -> KeyPair:
        return self._issue("/CN=server", f"subjectAltName={names}")

    def _issue(self, subject: str, extension: str) -> KeyPair:
        return self._certify(subject, "-CA", self.cert, "-CAkey", self._key, "-addext", extension,
                             "-addext", "basicConstraints=critical,CA:FALSE")

    def _certify(self, subject: str, *options: Word) -> KeyPair:
        self._issued += 1
        pair = KeyPair(self._folder / f"{self._issued}.crt", self._folder / f"{self._issued}.key")
        subprocess.run([find_program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-noenc", "-days", "7", "-subj", subject, "-out", pair.cert, "-keyout", pair.key, *options],
                       check=True, capture_output=True)
        return pair
