import pytest

from stripe_gym.grading.trial import Trial
from stripe_gym.sandbox import Packages, backends
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack

PACKAGES = Packages(pip=("tabulate==0.9.0",), npm=("he@1.2.0",))
USE = "echo a | tabulate -f plain && npm install -s he && node_modules/.bin/he --version"
REAL = "pip install -q --target vendor tabulate && npm i -s --package-lock he && ls vendor *lock*"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.release>21</maven.compiler.release></properties>
  <dependencies><dependency>
    <groupId>com.stripe</groupId><artifactId>stripe-java</artifactId><version>24.24.0</version>
  </dependency></dependencies>
</project>"""
CALL = """class Call {
  public static void main(String[] key) throws Exception {
    com.stripe.Stripe.apiKey = key[0];
    long created = com.stripe.model.Customer.create(java.util.Map.of()).getCreated();
    System.out.println(Math.abs(System.currentTimeMillis() / 1000 - created) < 300);
  }
}"""


def ran(packages, command=USE):
    account = Account("packages", 1_900_000_000, Profile("Shop"))
    with backends.using("docker"), Trial(account, pack({"a": ""}), packages) as trial:
        return trial.run(command)


def test_only_the_container_that_declares_packages_has_them():
    assert ran(PACKAGES).output.split() == ["a", "v1.2.0"]
    assert "tabulate: command not found" in ran(Packages()).output


def test_the_real_installers_work_in_a_container():
    assert {"package-lock.json", "tabulate"} < set(ran(PACKAGES, REAL).output.split())


@pytest.mark.acceptance
def test_java_builds_and_reaches_the_simulator_in_a_container():
    account = Account("java", 1_900_000_000, Profile("Shop"))
    workspace = pack({"pom.xml": POM, "src/main/java/Call.java": CALL})
    java = Packages(maven=("com.stripe:stripe-java:24.24.0",))
    with backends.using("docker"), Trial(account, workspace, java) as trial:
        built = trial.run("mvn -q compile dependency:build-classpath -Dmdep.outputFile=cp", 240)
        assert (built.ok, built.output) == (True, "")
        called = trial.run(f"java -cp target/classes:$(cat cp) Call {account.secret_key}", 240)
        assert called.output == "true\n"
        loaded = trial.run("MAVEN_OPTS=-Xlog:class+load mvn --version | grep 'cli.MavenCli '")
        assert "shared objects file" in loaded.output
