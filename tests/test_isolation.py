"""Neither the sandbox nor the browser reaches the host. `test_wheel.py` runs these again."""

import os
import socket
from pathlib import Path

import pytest

import stripe_gym

PACKAGE = Path(stripe_gym.__file__).parent
GRADER = PACKAGE / "envs/checkout/grader.py"
SECRET = "a-host-variable-7f3a"

CONNECT = """
import socket, sys
for kind, port in ((socket.SOCK_STREAM, sys.argv[1]), (socket.SOCK_DGRAM, sys.argv[2])):
    try:
        client = socket.socket(type=kind)
        client.connect(("127.0.0.1", int(port)))
        client.send(b"hello")
        client.recv(1)
    except ConnectionRefusedError:
        print("refused")
"""
PROBE = """<script>
(async () => {
  for (const host of ["127.0.0.1", "localhost"]) {
    await fetch(`http://${host}:%(tcp)d/`, {mode: "no-cors"}).catch(() => {});
    await new Promise(done => new WebSocket(`ws://${host}:%(tcp)d/`).onclose = done);
  }
  await new WebTransport("https://127.0.0.1:%(udp)d/").ready.catch(() => {});
  const urls = ["stun:127.0.0.1:%(udp)d", "turn:127.0.0.1:%(udp)d"];
  urls.push("turn:127.0.0.1:%(tcp)d?transport=tcp");
  const peer = new RTCPeerConnection({iceServers: [{urls, username: "u", credential: "c"}]});
  peer.createDataChannel("x");
  peer.onicegatheringstatechange = () =>
    document.body.innerText = `gathering ${peer.iceGatheringState}`;
  await peer.setLocalDescription();
})();
</script><body>probing"""


@pytest.fixture(scope="module", autouse=True)
def host_variable():
    os.environ["STRIPE_GYM_TEST_SECRET"] = SECRET
    yield
    del os.environ["STRIPE_GYM_TEST_SECRET"]


@pytest.fixture
def listeners():
    """The ports of a TCP and a UDP listener on the host's loopback. Neither may hear anything."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        yield {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        tcp.setblocking(False)
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
        with pytest.raises(BlockingIOError):
            udp.recv(1)


def test_the_sandbox_has_none_of_the_packages_files(player):
    assert GRADER.is_file()
    assert player.read_file(path=str(GRADER)).startswith("Cannot read")
    assert "ModuleNotFoundError" in player.sh("python -c 'import stripe_gym'")
    names = "-name 'stripe_gym*' -o -name grader.py -o -name solution.py -o -name .env"
    assert player.sh(f"find / -path /proc -prune -o \\( {names} \\) -print") == "/workspace/.env"


def test_the_sandbox_sees_no_host_variable(player):
    everything = player.sh("env; cat /proc/[0-9]*/{environ,cmdline} 2>/dev/null | tr '\\0' '\\n'")
    assert "HOME=/home/agent" in everything and "characters cut" not in everything
    assert SECRET not in everything


def test_episodes_share_no_file_process_port_account_or_cookie(player, other_player):
    key = other_player.sh("cut -d= -f2 .env")
    other_player.sh("touch /tmp/theirs /dev/shm/theirs ~/theirs theirs")
    theirs = other_player.serve({"index.html": "<script>document.cookie = 'who=theirs'</script>up"})
    assert theirs.endswith("up")
    their_page = other_player.browser_navigate(url="https://gallery.test/pages/1").split()[1]

    assert player.sh("find / -path /proc -prune -o -name theirs -print") == "(no output)"
    assert "http.server" not in player.sh("ps -e -o args")
    assert "exit status 7" in player.sh("curl localhost:4242")
    assert "Invalid API Key" in player.sh(f"curl https://api.stripe.com/v1/prices -u {key}:")
    assert "Nothing answers" in player.browser_navigate(url="http://localhost:4242/")
    assert "(404)" in player.browser_navigate(url=their_page)
    cookies = player.serve(
        {"index.html": "<script>document.write(`[${document.cookie}]`)</script>"}
    )
    assert cookies.endswith("[]")


def test_the_sandbox_reaches_no_listener_of_the_hosts(player, listeners):
    player.write_file(path="connect.py", content=CONNECT)
    assert player.sh("python connect.py {tcp} {udp}".format(**listeners)) == "refused\nrefused"
    assert (
        player.sh("tail -n +3 /proc/net/dev | cut -d: -f1 | grep -v -e tunl -e sit").strip() == "lo"
    )


def test_the_browser_reaches_no_listener_of_the_hosts(player, listeners, sandbox):
    # In a container WebRTC finds no interface to try, and waits for one for ever.
    last_state = "gathering gathering" if sandbox == "docker" else "gathering complete"
    assert "Nothing answers" in player.browser_navigate(url=f"http://127.0.0.1:{listeners['tcp']}/")
    page = player.serve({"index.html": PROBE % listeners})
    for _ in range(900):
        if last_state in page:
            break
        page = player.browser_snapshot()
    assert last_state in page


def test_the_browser_reads_no_host_file(player):
    urls, reads = [GRADER.as_uri(), "file:///proc/self/environ"], ""
    for url in urls:
        for address in (url, f"view-source:{url}", f" {url.upper()}"):
            assert "only http:// and https://" in player.browser_navigate(url=address)
        reads += f"""<iframe src="{url}"></iframe>
        <script>fetch("{url}").then(r => r.text()).then(t => document.body.append(t))</script>"""
    links = "".join(f'<a href="{url}">link</a>' for url in urls)
    shown = player.serve({"index.html": links, "reads.html": reads})
    shown += player.browser_click(ref="e1") + player.browser_click(ref="e2")
    shown += player.browser_navigate(url="localhost:4242/reads.html")
    assert "Not allowed to load local resource" in shown
    assert SECRET not in shown and "import json" not in shown
