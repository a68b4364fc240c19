"""Java as a declared stack, as an agent meets it."""

import io
import tarfile
from contextlib import closing

import pytest

from stripe_gym.errors import SetupError
from stripe_gym.sandbox import Packages, declared, toolchain
from stripe_gym.simulator import Account, Profile
from stripe_gym.workbench import Workbench

OLD, NEW = "24.24.0", "30.0.0"
SQLITE, JUNIT, JUPITER = (
    "org.xerial:sqlite-jdbc:3.50.3.0",
    "junit:junit:4.13.2",
    "org.junit.jupiter:junit-jupiter-api:5.11.4",
)
JAVA = Packages(
    maven=(*(f"com.stripe:stripe-java:{each}" for each in (OLD, NEW)), SQLITE, JUNIT, JUPITER)
)
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies>{}</dependencies>
</project>"""
DEPENDENCY = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
)
CALL = """
import com.stripe.net.Webhook;

public class Call {
  public static void main(String[] key) throws Exception {
    com.stripe.Stripe.apiKey = key[0];
    long now = com.stripe.model.Customer.create(java.util.Map.of()).getCreated();
    java.sql.DriverManager.getConnection("jdbc:sqlite:shop.db").close();
    System.out.println(com.stripe.Stripe.VERSION + " " + accepts(now) + " " + accepts(now - 400));
  }

  static boolean accepts(long time) throws Exception {
    String body = "{\\"object\\": \\"event\\"}";
    String header = "t=" + time + ",v1=" + Webhook.Util.computeHmacSha256("key", time + "." + body);
    try {
      return Webhook.constructEvent(body, header, "key") != null;
    } catch (com.stripe.exception.SignatureVerificationException error) {
      return false;
    }
  }
}
"""
WAITS = """
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

public class Waits {
  public static void main(String[] none) throws Exception {
    var threads = java.lang.management.ManagementFactory.getThreadMXBean();
    Callable<?>[] waits = {
      () -> { Thread.sleep(200); return 0; },
      () -> { synchronized (none) { none.wait(200); } return 0; },
      () -> new SynchronousQueue<>().poll(200, TimeUnit.MILLISECONDS),
      () -> { LockSupport.parkUntil(System.currentTimeMillis() + 202); return 0; },
      () -> java.nio.channels.Selector.open().select(200),
    };
    for (var wait : waits) {
      long start = System.nanoTime(), cpu = threads.getCurrentThreadCpuTime();
      wait.call();
      boolean isIdle = threads.getCurrentThreadCpuTime() - cpu < 100_000_000;
      System.out.println(System.nanoTime() - start >= 199_000_000 && isIdle);
    }
  }
}
"""
YEAR = 365 * 86400


class Project:
    def __init__(self, bench):
        self.bench, self.sandbox = bench, bench.sandbox

    def write(self, path, text):
        assert self.sandbox.run(["bash", "/opt/shell/write", path], text.encode()).status == 0

    def depend_on(self, *pins):
        self.write("pom.xml", POM.format("".join(DEPENDENCY.format(*p.split(":")) for p in pins)))

    def sh(self, command, status=0):
        done = self.sandbox.shell(command, 240)
        assert (done.status, done.notices) == (status, []), done.output.decode()
        return done.output.decode().strip()


@pytest.fixture
def project():
    account = Account("java", 1_700_000_000, Profile("Shop"))
    with closing(Workbench(account, packages=JAVA)) as bench:
        yield Project(bench)


@pytest.mark.parametrize("version", [OLD, pytest.param(NEW, marks=pytest.mark.acceptance)])
def test_the_sdk_reaches_the_simulator_at_the_accounts_time(project, version):
    project.depend_on(f"com.stripe:stripe-java:{version}", SQLITE)
    project.write("src/main/java/Call.java", CALL)
    assert project.sh("mvn -q package dependency:copy-dependencies") == ""
    call = (
        f"java -cp 'target/shop-1.jar:target/dependency/*' Call {project.bench.account.secret_key}"
    )
    assert project.sh(call) == f"{version} true false"
    with tarfile.open(fileobj=io.BytesIO(project.bench.stop_and_pack())) as archive:
        assert {name.split("/")[0] for name in archive.getnames()} == {"pom.xml", "shop.db", "src"}


@pytest.mark.parametrize("years", [0, pytest.param(30, marks=pytest.mark.acceptance)])
def test_a_wait_lasts_and_does_not_spin_whatever_the_clock_says(project, years):
    project.bench.advance(years * YEAR)
    project.write("Waits.java", WAITS)
    assert project.sh("javac Waits.java && java Waits").split() == ["true"] * 5


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("junit", "package"), [(JUNIT, "org.junit"), (JUPITER, "org.junit.jupiter.api")]
)
def test_maven_runs_a_declared_junit_and_its_usual_goals(project, junit, package):
    project.depend_on(junit)
    test = f"public class OneTest {{ @{package}.Test public void one() {{}} }}"
    project.write("src/test/java/OneTest.java", test)
    said = project.sh("mvn clean install dependency:build-classpath dependency:tree")
    assert "Tests run: 1, Failures: 0, Errors: 0" in said and "plugin descriptor" not in said
    assert project.sh("ls ~/.m2/repository") == "shop"


@pytest.mark.acceptance
def test_a_declared_plugin_runs_and_a_range_of_versions_resolves():
    ranged = "org.webjars.npm:js-yaml:4.1.0"  # It needs argparse [2.0.1,3).
    shade = "org.apache.maven.plugins:maven-shade-plugin:3.6.0"
    account = Account("java", 1_700_000_000, Profile("Shop"))
    with closing(Workbench(account, packages=Packages(maven=(shade, ranged)))) as bench:
        (project := Project(bench)).depend_on(ranged)
        project.sh(f"mvn -q package {shade}:shade")
        assert "webjars/argparse/2." in project.sh("jar tf target/shop-1.jar")


def test_maven_names_what_is_not_offered(project):
    project.depend_on("com.stripe:stripe-java:29.0.0")
    said = project.sh("mvn -q compile", status=1)
    assert "Could not find artifact com.stripe:stripe-java:jar:29.0.0 in offered (file:" in said


def test_maven_starts_from_its_shared_classes(project):
    loaded = project.sh("MAVEN_OPTS=-Xlog:class+load mvn --version | grep 'cli.MavenCli '")
    assert "shared objects file" in loaded


def test_a_sandbox_that_declares_no_artifact_has_no_java(player):
    assert player.sh("which java mvn; echo ${JAVA_HOME:-none}") == "none"


@pytest.mark.acceptance
def test_an_artifact_that_does_not_exist_is_named():
    with pytest.raises(
        SetupError, match=r"Could not find artifact com\.stripe:stripe-java:jar:0\.0"
    ):
        missing = Packages(maven=("com.stripe:stripe-java:0.0.1",))
        declared.folder_for(missing, toolchain.root_file_system())


@pytest.mark.parametrize(
    "pin", ["a:b", "a:b:LATEST", "a:b:[1,2)", "a:b:1-SNAPSHOT", "a:b<c:1", "../a:b:1", "a:b:jar:1"]
)
def test_a_pin_is_one_release(pin):
    with pytest.raises(ValueError, match="maven takes exact pins"):
        Packages(maven=(pin,))
