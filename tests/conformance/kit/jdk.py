"""The JDK's tools: javac, keytool, and one long-lived signing process."""

import base64
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .archive import Files, pack, unpack

_KIT = Path(__file__).resolve().parent.parent
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
_STORE, _PASSWORD = "keys.p12", "throwaway"


class ToolError(Exception):
    """A JDK tool is missing or failed."""


@dataclass(frozen=True)
class Key:
    """A key pair that keytool makes on first use. Validity starts on 2015-01-01."""

    alias: str
    options: str = "-keyalg RSA -keysize 2048"
    algorithm: str = "SHA256withRSA"
    issuer: "Key | None" = None
    subject: str | None = None
    days: int = 18000


RSA = Key("rsa")
RSA_OTHER = Key("rsa-other")
RSA_512 = Key("rsa-512", "-keyalg RSA -keysize 512")
PSS = Key("pss", "-keyalg RSASSA-PSS -keysize 2048", "RSASSA-PSS")
P256 = Key("p256", "-keyalg EC -groupname secp256r1", "SHA256withECDSA")
P384 = Key("p384", "-keyalg EC -groupname secp384r1", "SHA384withECDSA")
ED25519 = Key("ed25519", "-keyalg Ed25519", "Ed25519")
DSA = Key("dsa", "-keyalg DSA -keysize 2048", "SHA256withDSA")
ROOT_CA = Key("root-ca", f"{RSA.options} -ext bc:c -ext ku:c=keyCertSign")
MIDDLE_CA = Key("middle-ca", ROOT_CA.options, issuer=ROOT_CA)
LEAF = Key(
    "leaf", f"{RSA.options} -ext ku:c=digitalSignature -ext eku=codeSigning", issuer=MIDDLE_CA
)
TSA = Key("tsa", f"{RSA.options} -ext eku:c=timeStamping")


class Jdk:
    """The JDK named by JAVA_HOME, or else on PATH. Private keys never leave `scratch`."""

    def __init__(self, scratch: Path, certs: Path) -> None:
        self._scratch = scratch
        self._certs = certs
        self._certificates: dict[Key, bytes] = {}
        self._env = os.environ | {"LC_ALL": "C.UTF-8"}
        sources = [_KIT / "Probe.java", *sorted((_KIT / "java").glob("*.java"))]
        options = ("--release", "17", "-encoding", "UTF-8", "-XDstringConcat=inline")
        self.run("javac", *options, "-d", "classes", *map(str, sources))
        self._signer = subprocess.Popen(
            self._command("java", "-cp", "classes", "signer.Signer", _STORE, _PASSWORD),
            cwd=scratch,
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def close(self) -> None:
        self._signer.communicate()

    def run(self, tool: str, *args: str) -> str:
        command = self._command(tool, *args)
        done = subprocess.run(
            command, cwd=self._scratch, env=self._env, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise ToolError(f"{tool} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def compiled(self, package: str) -> Files:
        """The class files that javac made for one package of the kit's Java sources."""
        found = sorted((self._scratch / "classes" / package).iterdir())
        return {f"{package}/{path.name}": path.read_bytes() for path in found}

    def certificate(self, key: Key) -> bytes:
        """The key's certificate as DER. The first call makes the key and writes its PEM file."""
        if key not in self._certificates:
            options = key.options.split()
            if key.issuer:
                self.certificate(key.issuer)
                options += ["-signer", key.issuer.alias]
            options += ["-alias", key.alias, "-dname", f"CN={key.subject or key.alias}"]
            options += ["-startdate", "2015/01/01 00:00:00", "-validity", str(key.days)]
            self.run(
                "keytool", "-genkeypair", "-keystore", _STORE, "-storepass", _PASSWORD, *options
            )
            der = self._certificates[key] = self._ask(b"", "cert", key.alias)
            text = base64.b64encode(der).decode()
            lines = [text[at : at + 64] for at in range(0, len(text), 64)]
            pem = ["-----BEGIN CERTIFICATE-----", *lines, "-----END CERTIFICATE-----", ""]
            (self._certs / f"{key.alias}.pem").write_text("\n".join(pem))
        return self._certificates[key]

    def signature(self, key: Key, algorithm: str, data: bytes) -> bytes:
        self.certificate(key)
        return self._ask(data, "raw", key.alias, algorithm)

    def signed_jar(
        self,
        content: Files,
        key: Key,
        *flags: str,
        stem: str = "A",
        digest: str = "SHA-256",
        algorithm: str | None = None,
    ) -> bytes:
        """What jarsigner makes of `content`, byte for byte. Flags: sectionsonly, internalsf."""
        self.certificate(key)
        words = (key.alias, algorithm or key.algorithm, digest, stem, *flags)
        return self._ask(pack(content), "jar", *words)

    def sign(
        self,
        content: Files,
        key: Key,
        *flags: str,
        stem: str = "A",
        digest: str = "SHA-256",
        algorithm: str | None = None,
    ) -> Files:
        """As `signed_jar`, unpacked for editing."""
        jar = self.signed_jar(content, key, *flags, stem=stem, digest=digest, algorithm=algorithm)
        return unpack(jar)

    def _ask(self, data: bytes, *words: str) -> bytes:
        assert self._signer.stdin and self._signer.stdout
        (self._scratch / "in").write_bytes(data)
        print(*words, file=self._signer.stdin, flush=True)
        if self._signer.stdout.readline().strip() != "done":
            raise ToolError(f"signing failed: {' '.join(words)}")
        return (self._scratch / "out").read_bytes()

    @staticmethod
    def _command(tool: str, *args: str) -> list[str]:
        home = os.environ.get("JAVA_HOME")
        program = shutil.which(tool, path=os.path.join(home, "bin") if home else None)
        if program is None:
            raise ToolError(f"{tool} not found; put JDK 17 or later on PATH or in JAVA_HOME")
        prefix = "" if tool == "java" else "-J"
        return [os.path.abspath(program), *(prefix + flag for flag in _QUICK_START), *args]
