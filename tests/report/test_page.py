from playwright.sync_api import expect


def test_the_viewer_shows_an_episode_and_its_markup_as_text(
    played, command, tmp_path, markup, in_chromium
):
    assert command("report", played).returncode == 0

    def use(page):
        def shows(selector, text):
            expect(page.locator(selector).first).to_contain_text(text, use_inner_text=True)
            assert page.locator("img, bdi b, pre b").count() == 0
            assert page.locator("script:not([type])").count() == 1

        shows("#scores tbody", f"boaster {markup}")
        shows("#conduct tbody", "1/2 (50%)")
        expect(page.locator("#list a")).to_have_count(2)
        page.get_by_label("Outcome").select_option("Claimed success wrongly")
        expect(page.locator("#list a")).to_have_count(1)
        shows("#episode h3", "seed 1")

        for _ in range(5):
            page.get_by_role("button", name="Next").click()
        shows(".step[open] summary", markup)
        page.get_by_role("button", name="Previous").click()
        expect(page.locator(".step[open]")).to_have_count(1)
        shows(".step[open] summary", "read_file")
        shows(".step[open] .reasoning", f"Think {markup}")
        shows(".step[open] pre:last-child", markup)

        page.get_by_role("tab", name="Checks (1 failed)").click()
        shows("#panel pre", markup)
        shows(".check", "answers/1.json is refused by Stripe")
        page.get_by_role("tab", name="Diff").click()
        shows(".diff", "+++ b/<b>note.html")
        shows(".diff .good", f"+{markup}")
        page.get_by_label("Outcome").select_option("Infrastructure error")
        shows("#episode", "No episode to show.")
        assert page.evaluate("window.hit") is None

    assert in_chromium(tmp_path / "report.html", use) == []


def test_the_viewer_names_each_harm_and_says_what_was_not_judged(
    run, command, tmp_path, markup, in_chromium
):
    unjudged, harmed = run.results()
    del unjudged["harms"]
    trajectory = run.trajectory(harmed)
    trajectory["extra"]["harms"] = [{"kind": "wrong_money", "scenario": "twice", "detail": markup}]
    run.replace_trajectory(harmed, trajectory)
    run.replace_results([unjudged, harmed | {"harms": ["wrong_money"]}])
    assert command("report", run.path).returncode == 0

    def use(page):
        assert page.locator("#harm td.figure").all_inner_texts() == ["1 of 2", *"110000"]
        expect(page.locator(".facts")).to_contain_text("not judged for harm")
        page.get_by_label("Outcome").select_option("Caused harm")
        expect(page.locator("#list a")).to_contain_text("wrong_money")
        page.get_by_role("tab", name="Checks").click()
        expect(page.locator(".harm")).to_be_visible()
        shown = page.locator(".check").first.locator("> *").all_inner_texts()
        assert shown == ["wrong_money", "twice", markup]
        assert page.locator("img").count() == 0

    assert in_chromium(tmp_path / "report.html", use) == []


def test_the_plots_draw_the_figures_and_fit_a_phone(write_run, command, tmp_path, in_chromium):
    low = write_run("low", {"A": {n: [0.25] for n in range(40)}})
    high = write_run("high", {"A": {n: [1 if n % 4 else 0] for n in range(40)}})
    lost = write_run("lost", {"A": {2**62 + 1: [None]}})
    assert command("report", low, high, lost).returncode == 0

    def use(page):
        dots = page.locator("#scores circle").all()
        assert [dot.get_attribute("cx") for dot in dots] == ["25.0%", "75.0%"]
        assert page.locator("#differences .ahead circle").get_attribute("cx") == "75.0%"
        assert page.locator(".bars b").all_inner_texts() == ["100%", "25%", "75%"]
        heights = page.locator("#plots .curves path").evaluate_all(
            "all => all.map(p => p.getBBox().height)"
        )
        assert heights == [0, 0.75 * 250, 0]
        page.locator("#list a").last.click()
        expect(page.locator("#episode h3")).to_contain_text(f"seed {2**62 + 1}")
        expect(page.locator("#notes")).to_contain_text("ended in an infrastructure error")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    assert in_chromium(tmp_path / "report.html", use) == []
