FORM = """<h1>Order</h1>
<label>Name <input id=who></label>
<label for=size>Size</label><select id=size><option>Small<option>Large</select>
<button onclick="result.innerText = `${who.value} ${size.value}`">Go</button>
<p id=result></p>"""


def test_a_form_is_read_and_filled_through_short_refs(player):
    assert player.serve({"index.html": FORM}).splitlines() == [
        "url: http://localhost:4242/",
        'heading "Order"',
        'textbox "Name" [e1]',
        'combobox "Size" [e2] closed: Small',
        'button "Go" [e3]',
    ]
    assert 'option "Large"' in player.browser_click(ref="e2")
    assert "closed: Large" in player.browser_select(ref="e2", option="Large")
    player.browser_type(ref="e1", text="<b>Zoe</b>")
    assert player.browser_click(ref="e3").endswith("<b>Zoe</b> Large")


def test_a_table_shows_the_text_of_its_cells(player):
    table = "<table><tr><th>Item<th>Price<tr><td>Mug<td>$4<tr><td>Pot<td><button>Ask</button>"
    assert player.serve({"index.html": table}).splitlines()[-2:] == [
        "  row: Mug | $4",
        '  row: Pot | button "Ask" [e1]',
    ]


def test_a_key_submits_a_form_and_the_next_page_is_shown(player):
    player.serve(
        {"index.html": "<form action=next.html><input name=q></form>", "next.html": "There"}
    )
    player.browser_type(ref="e1", text="a")
    assert player.browser_press(key="Enter") == "url: http://localhost:4242/next.html?q=a\nThere"


def test_a_cross_origin_frame_is_shown_and_can_be_used(player):
    frame = "<button onclick=\"this.innerText = 'Done'\">Pay</button>"
    page = player.serve(
        {"index.html": "<iframe src='//127.0.0.1:4242/f.html'></iframe>", "f.html": frame}
    )
    assert 'button "Pay" [e1]' in page
    assert 'button "Done"' in player.browser_click(ref="e1")


def test_a_page_that_draws_in_a_chain_of_slow_messages_is_waited_for(player):
    script = """fetch("/").then(reply => reply.text()).then(async () => {
      for (let link = 0; link < 12; link++) {
        const { port1, port2 } = new MessageChannel();
        await new Promise(done => { port1.onmessage = done; port2.postMessage(0); });
        for (const end = performance.now() + 110; performance.now() < end; );
      }
      document.body.innerHTML = "<h1>Drawn</h1>";
    })"""
    assert "Drawn" in player.serve({"index.html": f"<body><script>{script}</script>"})


def test_console_errors_and_failed_requests_are_reported_once(player):
    script = "console.error('bad'); fetch('/missing'); fetch('//localhost:9999/'); null.x"
    page = player.serve({"index.html": f"<script>{script}</script>"})
    assert "! console error: bad" in page
    assert "! page error: Cannot read properties of null" in page
    assert "! failed request: GET http://localhost:4242/missing (404)" in page
    assert "! failed request: GET http://localhost:9999/ (unreachable)" in page
    assert "console error" not in player.browser_snapshot()


def test_mistakes_are_explained(player):
    player.serve({"index.html": FORM})
    assert "No element 'e9'" in player.browser_click(ref="e9")
    assert "No element" in player.browser_click(ref="e1 >> css=button")
    assert "Its options: ['Small', 'Large']" in player.browser_select(ref="e2", option="Huge")
    assert "is not a dropdown" in player.browser_select(ref="e3", option="Go")
    assert "Unknown key" in player.browser_press(key="Bogus")
    assert player.seen["error"]


def test_dialogs_and_new_windows_do_not_block(player):
    page = "<button onclick=\"alert('hi'); window.open('new.html')\">Open</button>"
    player.serve({"index.html": page, "new.html": "New window"})
    shown = player.browser_click(ref="e1")
    assert '! accepted alert: "hi"' in shown
    assert "New window" in shown + player.browser_snapshot()


def test_a_page_that_hangs_harms_no_other_episode(player, other_player, monkeypatch):
    other_player.browser_navigate(url="https://gallery.test/")
    player.serve({"index.html": "<button onclick='for (;;);'>Spin</button>"})
    with monkeypatch.context() as patch:
        patch.setattr("stripe_gym.browser.browser._ACTION_SECONDS", 5)
        assert "hung or crashed" in player.browser_click(ref="e1")
    assert "Page 1" in other_player.browser_snapshot()
    assert "Page 1" in player.browser_navigate(url="https://gallery.test/")


def test_render_gives_a_screenshot(player):
    player.serve({"index.html": "<body style='background: #0080ff'>"})
    picture = player.env.render()
    assert picture.shape == (800, 1280, 3)
    assert picture[400, 640].tolist() == [0, 128, 255]
