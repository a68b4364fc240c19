"""`browser_screenshot`, as each API is sent it."""

import base64
import io
import json
import re

import pytest
from PIL import Image

from stripe_gym.errors import SetupError

LOOK = ("browser_navigate", {"url": "https://gallery.test/pages/1"}), ("browser_screenshot", {})
PNG = re.compile(r"iVBORw0KGgo[\w+/=]+")


def test_the_model_gets_the_picture_and_the_trajectory_stays_text(server):
    server.script = [server.says(*LOOK, ("browser_snapshot", {})), server.says(("submit", {}))]
    done = server.evaluate(screenshots=True)
    (sent,) = PNG.findall(json.dumps(server.requests[-1]))
    picture = Image.open(io.BytesIO(base64.b64decode(sent)))
    assert picture.size == (1280, 800) and len(picture.getcolors(1 << 24)) > 10
    assert done.results[0]["steps"] == 4
    assert not PNG.search(json.dumps(done.trajectories))


def test_a_model_that_takes_no_pictures_is_not_scored(server):
    def answer(body):
        if PNG.search(json.dumps(body)):
            return server.fails(400, "This model does not support image input.")
        return server.says(("browser_screenshot", {}))

    server.answer = answer
    with pytest.raises(SetupError, match="does not support image input"):
        server.evaluate(screenshots=True)
