"""Signed JARs that the JDK loads alike, but that differ where trust is required."""

from dataclasses import replace
from functools import partial

from . import cms
from .archive import MANIFEST, Entry, edited, entries, manifest, section, without
from .case import Case, Group
from .classfile import classes
from .jdk import LEAF, MIDDLE_CA, ROOT_CA, RSA, RSA_OTHER, Key
from .sign_cases import BLOCK, SF, library, tampered, visit

group = Group()


@group
def sign_additions_and_removals(c: Case) -> None:
    """One signed JAR, and copies that gained or lost something afterwards."""
    signed = c.jdk.sign(library("p"), RSA)
    rewritten = edited(signed, MANIFEST, b"p/data.txt", b"p/other.txt")
    variants = {
        "intact": signed | {"p/": b""},
        "changed": tampered(signed, "p"),
        "added": signed | {"added.txt": b"added"},
        "added-sig": signed | {"META-INF/SIG-X": b"added"},
        "added-sf": signed | {"META-INF/X.SF": b"added"},
        "added-directory": signed | {"p/": b"data"},
        "added-section": signed | {MANIFEST: signed[MANIFEST] + section({"Name": "q/", "A": "1"})},
        "removed": without(signed, "p/data.txt"),
        "removed-with-section": without(rewritten, "p/data.txt"),
        "stripped": without(signed, SF, BLOCK),
        "countersigned": c.jdk.sign(signed | {"added.txt": b"added"}, RSA_OTHER, stem="B"),
    }
    for name, content in variants.items():
        c.jar(f"{name}.jar", content)
    c.jar("twice.jar", [Entry("p/data.txt", b"hidden"), *entries(signed)])
    visit(c, "p")
    c.resources("added.txt")


@group
def sign_class_path(c: Case) -> None:
    """Signed JARs that name a signed, an unsigned and a missing JAR."""
    for name in ("signed", "unsigned", "missing"):
        content = manifest({"Class-Path": f"lib/{name}.jar"}) | classes(name, f"{name}.Main")
        c.jar(f"names-{name}.jar", c.jdk.sign(content, RSA))
    c.jar("lib/signed.jar", c.jdk.sign(library("p"), RSA), listed=False)
    c.jar("lib/unsigned.jar", library("q"), listed=False)
    c.load("p.A", "q.A", "missing.Main")


@group
def sign_issued_certificates(c: Case) -> None:
    """A CA's leaves: one that expired in 2015, with several timestamps, and one for servers."""
    lapsed = replace(LEAF, alias="lapsed", days=300)
    server = Key("server", f"{RSA.options} -ext eku=serverAuth", issuer=MIDDLE_CA)
    in_2015 = partial(cms.timestamp, c.jdk, 2015)
    for package, key, stamp in (
        ("unstamped", lapsed, None),
        ("timely", lapsed, in_2015),
        ("late", lapsed, partial(cms.timestamp, c.jdk, 2020)),
        ("foreign", lapsed, lambda _: in_2015(b"another signature")),
        ("server", server, None),
    ):
        signed = c.jdk.sign(library(package), RSA)
        signed[BLOCK] = cms.block(c.jdk, signed[SF], key, MIDDLE_CA, ROOT_CA, stamp=stamp)
        c.jar(f"{package}.jar", signed)
        c.load(f"{package}.A")


@group
def sign_unusual_keys(c: Case) -> None:
    """RSA of 1,024 bits, ECDSA on P-521, and a block with indefinite lengths."""
    short = Key("rsa-1024", "-keyalg RSA -keysize 1024", "SHA384withRSA")
    p521 = Key("p521", "-keyalg EC -groupname secp521r1", "SHA512withECDSA")
    for package, key in (("short", short), ("p521", p521), ("indefinite", RSA)):
        signed = c.jdk.sign(library(package), key)
        if package == "indefinite":
            signed[BLOCK] = cms.indefinite(signed[BLOCK])
        c.jar(f"{package}.jar", signed)
        c.load(f"{package}.A")
