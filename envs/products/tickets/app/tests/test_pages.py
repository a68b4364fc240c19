import re


def crawl(site, token, start):
    """Opens every page that can be reached from `start`, and returns their paths."""
    seen, waiting = set(), list(start)
    while waiting:
        path = waiting.pop()
        seen.add(path)
        response = site.ask("GET", path, token)
        assert response.status_code == 200, path
        for link in re.findall(r'<a [^>]*href="(/[^"]*)"', response.text):
            is_same_side = link.startswith("/office") == start[0].startswith("/office")
            if is_same_side and link not in seen:
                waiting.append(link)
    return seen


def test_the_buyers_pages_open(site):
    token, event = site.buyer(), site.event()
    order, hold = site.buy(token, event), site.hold(token, event)
    seen = crawl(site, token, ["/", f"/checkout/{hold['id']}"])
    assert {f"/orders/{order['id']}", f"/events/{event['id']}", "/account"} <= seen


def test_the_offices_pages_open(site):
    order = site.buy(site.buyer(), site.event())
    assert f"/office/orders/{order['id']}" in crawl(site, site.staff, ["/office"])
