"""The JDK, Maven and its default plugins, which every set of Maven artifacts shares."""

import shutil
import tempfile
from pathlib import Path

from stripe_gym.sandbox import downloads, offered
from stripe_gym.sandbox.declared.java import key_store, repository

PINS = ("openjdk ==21.0.10", "maven ==3.9.16")

_HERE = Path(__file__).parent
SOURCES = tuple(
    sorted(path for path in _HERE.rglob("*") if path.is_file() and path.suffix != ".pyc")
)
_MODULES = """
    java.se jdk.charsets jdk.compiler jdk.crypto.ec jdk.httpserver jdk.jartool jdk.jcmd jdk.jdeps
    jdk.localedata jdk.management jdk.net jdk.random jdk.unsupported jdk.zipfs
""".split()  # noqa: SIM905
# These are built into the JDK, since every JVM announces the options that a variable gives it.
_OPTIONS = (
    "-XX:+NeverActAsServerClassMachine",  # The serial collector, unless a program names another.
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    # A JVM would size itself by the host.
    *("-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=50", "-XX:ActiveProcessorCount=2"),
)
_QUICK_START = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC")
_USUAL_GOALS = ("clean", "package", "dependency:build-classpath", "dependency:copy-dependencies")


def built() -> Path:
    inputs = (offered.published_before(), [path.read_bytes() for path in SOURCES])
    return downloads.cached("java", inputs, _build)


def _build(folder: Path) -> None:
    java, maven = folder / "java", folder / "maven"
    with downloads.from_conda(PINS, "/opt/packages/java", folder) as prefix:
        downloads.run(
            *(prefix / "lib/jvm/bin/jlink", *_QUICK_START, "--no-header-files", "--no-man-pages"),
            *("--add-modules", ",".join(_MODULES), f"--add-options={' '.join(_OPTIONS)}"),
            *("--output", java),
            environment={},
        )
        shutil.copytree(prefix / "opt/maven", maven)
    downloads.run(java / "bin/java", "-Xshare:dump", environment={})
    (java / "lib/security/cacerts").unlink()
    (java / "lib/security/cacerts").symlink_to(key_store.IN_THE_SANDBOX)
    shutil.copy(_HERE / "mvn", java / "bin")
    (java / "bin/mvn").chmod(0o755)
    _quicken(maven / "bin/mvn")
    _fetch_plugins(folder)
    shutil.copy(_HERE / "settings.xml", maven / "conf")


def _quicken(launcher: Path) -> None:
    script = launcher.read_text()
    # Recorded classes are used only with the class path that recorded them, and this folder moves.
    script = script.replace('-classpath "$', '-classpath /proc/self/fd/9 9<"$')
    # It starts a JVM to try an option that only later releases of Java need.
    script = script.replace('"$JAVACMD" --enable-native-access=ALL-UNNAMED -version', "false")
    launcher.write_text(script)


def _fetch_plugins(folder: Path) -> None:
    """By building a sample. A second build records the classes that a build loads."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        sample = shutil.copytree(_HERE / "sample", Path(scratch, "sample"))
        repository.run_maven(folder, sample, *_USUAL_GOALS, "install", "dependency:tree")
        shutil.rmtree(folder / repository.PLACE / "sample")
        record = "-XX:ArchiveClassesAtExit=classes.jsa"
        repository.run_maven(folder, sample, "--offline", *_USUAL_GOALS, java_option=record)
        (sample / "classes.jsa").rename(folder / "maven/classes.jsa")
    repository.forget_origins(folder)
