"""Filling the repository that a sandbox's Maven reads, by running that Maven with a network."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from stripe_gym.errors import SetupError
from stripe_gym.sandbox import downloads
from stripe_gym.sandbox.declared.java import key_store

PLACE = "maven/repository"

_ORIGINS = ("_remote.repositories", "resolver-status.properties", "*.lastUpdated", "*.sha1")
_PROJECT = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>declared</groupId><artifactId>{}</artifactId><version>1</version>
  <packaging>pom</packaging>{}
</project>"""
_DEPENDENCY = """<dependencies><dependency>
  <groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
</dependency></dependencies>"""


def add(pins: Sequence[str], folder: Path) -> None:
    _resolve(pins, folder)
    if wanted := _for_surefire(pins, folder / PLACE):
        _resolve(wanted, folder)
    forget_origins(folder)
    # A range of versions is looked up in these lists, which a repository serves under one name.
    for listing in list((folder / PLACE).rglob("maven-metadata-*.xml")):
        listing.rename(served := listing.with_name("maven-metadata.xml"))
        digest = hashlib.sha1(served.read_bytes(), usedforsecurity=False)
        served.with_suffix(".xml.sha1").write_text(digest.hexdigest())


def run_maven(folder: Path, project: Path, *arguments: str, java_option: str = "") -> None:
    """With the builder's certificates, and the mirrors and proxies of their own settings.xml."""
    (project / "trusted").write_bytes(key_store.trusting(key_store.this_machines_authorities()))
    (project / "settings.xml").write_text("<settings/>")
    environment = {
        "PATH": os.defpath,
        "MAVEN_SKIP_RC": "1",
        "MAVEN_BASEDIR": str(project),
        "JAVA_HOME": str(folder / "java"),
        "MAVEN_OPTS": f"-Djavax.net.ssl.trustStore=trusted {java_option}",  # It is split at spaces.
        "LC_CTYPE": "C.utf8",
    }
    try:
        downloads.run(
            *("env", "--chdir", project, folder / "maven/bin/mvn", "--batch-mode", "--quiet"),
            *("--strict-checksums", "--global-settings", "settings.xml"),
            *(f"-Dmaven.repo.local={folder / PLACE}", *arguments),
            environment=environment,
        )
    except SetupError as error:
        said = str(error).partition("[ERROR] To see the full stack trace")[0]
        raise SetupError(said.replace("[ERROR] ", "").strip()) from None


def forget_origins(folder: Path) -> None:
    """Maven notes where and when it got each file, and would refuse one from another address."""
    for pattern in _ORIGINS:
        for path in list((folder / PLACE).rglob(pattern)):
            path.unlink()


def _resolve(pins: Iterable[str], folder: Path) -> None:
    """Each in a module of its own, so that no release displaces another."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        modules = {f"pin{number}": pin for number, pin in enumerate(pins)}
        for name, pin in modules.items():
            Path(scratch, name).mkdir()
            dependency = _DEPENDENCY.format(*pin.split(":"))
            Path(scratch, name, "pom.xml").write_text(_PROJECT.format(name, dependency))
        listed = "".join(f"<module>{name}</module>" for name in modules)
        Path(scratch, "pom.xml").write_text(_PROJECT.format("all", f"<modules>{listed}</modules>"))
        run_maven(folder, Path(scratch), "dependency:resolve")


def _for_surefire(pins: Sequence[str], repository: Path) -> list[str]:
    """What `mvn test` looks for only once it has seen the project's JUnit."""

    def releases(place: str) -> set[str]:
        return {jar.parent.name for jar in repository.glob(f"{place}/*/*.jar")}

    wanted = []
    if any(pin.startswith("junit:junit:") for pin in pins):
        surefire = releases("org/apache/maven/plugins/maven-surefire-plugin")
        wanted += [f"org.apache.maven.surefire:surefire-junit4:{each}" for each in surefire]
    for group, used, needed in (
        ("org.junit.jupiter", "junit-jupiter-api", "junit-jupiter-engine"),
        ("org.junit.platform", "junit-platform-commons", "junit-platform-launcher"),
    ):
        place = group.replace(".", "/")
        lacking = releases(f"{place}/{used}") - releases(f"{place}/{needed}")
        wanted += [f"{group}:{needed}:{each}" for each in sorted(lacking)]
    return wanted
