"""What may be declared, and what building it may do on the host."""

import io
import json
import os
import socket
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stripe_gym.errors import SetupError
from stripe_gym.sandbox import Packages, declared, toolchain


def test_order_repeats_and_spaces_make_no_other_value():
    tidy = Packages(pip=("a==1", "b[c,d]==2.0rc1"), npm=("@a/b@1.0.0-beta.1",))
    typed = Packages(pip=["b[c,d]==2.0rc1\r", " a==1", "a==1"], npm={"@a/b@1.0.0-beta.1"})
    assert {tidy} == {typed}
    assert tidy and not Packages()


@pytest.mark.parametrize(
    ("installer", "pin"),
    [
        *(("pip", pin) for pin in ("a", "a>=1", "a==1.*", "a==1; os_name", "-e .", "", 5, "a@1")),
        *(("pip", pin) for pin in ("a @ https://a.test/a.whl", "a==1\nb==2", "a==1+b.whl")),
        *(("npm", pin) for pin in ("a", "a@1", "a@^1.0.0", "a@latest", "a@npm:b@1.0.0", "a/b")),
        *(("npm", pin) for pin in ("--force@1.0.0", "../a@1.0.0", "a@1.0.0-b.tgz")),
    ],
)
def test_only_exact_pins_are_taken(installer, pin):
    with pytest.raises(ValueError, match=f"{installer} takes exact pins"):
        Packages(**{installer: (pin,)})


def test_two_pins_of_one_package_and_a_missing_comma_are_named():
    with pytest.raises(ValueError, match="pins a-b twice"):
        Packages(pip=("A_b==1", "a-b==2"))
    with pytest.raises(TypeError, match="a tuple of pins"):
        Packages(pip="a==1")


@pytest.fixture
def build(tmp_path, monkeypatch):
    root = toolchain.root_file_system()
    monkeypatch.setenv("STRIPE_GYM_CACHE", str(tmp_path / "cache"))
    return lambda **pins: declared.folder_for(Packages(**pins), root)


@pytest.fixture
def use_registry(monkeypatch):
    def use(port):
        for name in [each for each in os.environ if each.lower().startswith(("uv_", "npm_"))]:
            monkeypatch.delenv(name)
        address = f"http://127.0.0.1:{port}"
        settings = {"UV_DEFAULT_INDEX": address, "UV_NO_CONFIG": "1", "UV_HTTP_RETRIES": "0"}
        settings |= {"npm_config_registry": address, "npm_config_fetch_retries": "0"}
        for name, value in (settings | {"no_proxy": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
        return address

    return use


@pytest.fixture
def publish(tmp_path, use_registry):
    """Puts release 1.0.0 of a package in an npm registry on loopback."""

    def add(name, **fields):
        manifest = {"name": name, "version": "1.0.0", **fields}
        with tarfile.open(tmp_path / f"{name}.tgz", "w:gz") as archive:
            member, text = tarfile.TarInfo("package/package.json"), json.dumps(manifest).encode()
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
        release = manifest | {"dist": {"tarball": f"{address}/{name}.tgz"}}
        listing = {"name": name, "versions": {"1.0.0": release}, "time": {"1.0.0": "2020-01-01"}}
        (tmp_path / name).write_text(json.dumps(listing))

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        address = use_registry(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield add
        server.shutdown()


def test_a_set_is_built_once_and_no_install_script_runs(build, publish, tmp_path, capsys):
    publish("scripted", scripts={"postinstall": f"touch {tmp_path}/ran"})
    folder = build(npm=["scripted@1.0.0"])
    assert build(npm=["scripted@1.0.0"]) == folder
    assert capsys.readouterr().err.count("packages, once: scripted@1.0.0") == 1
    assert (folder / "node_modules/scripted").is_dir() and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("scheme", ["git+file://", "file:"])
def test_a_dependency_from_elsewhere_is_refused_unprepared(build, publish, tmp_path, scheme):
    (source := tmp_path / "source").mkdir()
    manifest = {
        "name": "inner",
        "version": "1.0.0",
        "scripts": {"prepare": f"touch {tmp_path}/ran"},
    }
    (source / "package.json").write_text(json.dumps(manifest))
    commit = "git init -q; git add .; git -c user.name=A -c user.email=a@a.test commit -qm A"
    subprocess.run(commit, shell=True, cwd=source, check=True)
    publish("outer", dependencies={"inner": f"{scheme}{source}"})
    with pytest.raises(SetupError, match=r"may start no program|not from a registry"):
        build(npm=["outer@1.0.0"])
    assert not (tmp_path / "ran").exists()


def test_a_binary_that_needs_another_node_is_not_silently_left_out(build, publish):
    publish("binary", engines={"node": ">=999"})
    publish("tool", engines={"node": ">=999"}, optionalDependencies={"binary": "1.0.0"})
    with pytest.raises(SetupError, match="tool needs Node >=999, and the sandbox has v"):
        build(npm=["tool@1.0.0"])


def test_a_python_package_with_no_wheel_is_refused(build):
    with pytest.raises(SetupError, match=r"(?s)docopt==0\.6\.2.*no\s+usable\s+wheels"):
        build(pip=["docopt==0.6.2"])


@pytest.mark.parametrize("pins", [{"pip": ["six==1.17.0"]}, {"npm": ["he@1.2.0"]}])
def test_a_registry_that_cannot_be_reached_is_named(build, use_registry, pins):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_registry(deaf.getsockname()[1])
        with pytest.raises(SetupError, match=r"(?si)refused.*stripe-gym prepare"):
            build(**pins)


def test_a_cache_that_cannot_be_written_is_named(build, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(SetupError, match=r"(?s)six==1\.17\.0.*/cache.*stripe-gym prepare"):
        build(pip=["six==1.17.0"])
