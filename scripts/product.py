"""Runs a product, or checks a part of it, while it is being written. Everything runs in a sandbox.

size                      lines of application code, and the largest files
export FOLDER             writes out a workspace, as an agent would get it
run 'COMMAND' [--up]      bash in a workspace with old records; --up starts the app first
shot PATH FILE.png        a screenshot of a page, after `--run COMMAND` if that is given
scenarios [WORD...]       plays those whose key has a word, or all, against the right code
histories COUNT           plays random histories, numbered from --first
paper                     checks features' markers and faults' edits, without running the app
faults [WORD...]          each of these faults alone must fail its scenarios; or --together
features [NAME...]        takes these out together: their scenarios must fail, and no other
traffic PAYMENTS [MONTHS] months of business on the right code must agree with the books
causes [WORD...]          each of these causes alone must leave someone short
"""

import argparse
import re
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from stripe_gym.browser import ChromiumLease
from stripe_gym.envs.products import checking
from stripe_gym.envs.products.grader import SWEEP, ProductGrader, history, scenarios_of
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live import checking as live_checking
from stripe_gym.envs.products.live.causes import possible_causes
from stripe_gym.envs.products.product import PRODUCTS, application_code
from stripe_gym.envs.products.scoring import asked_for
from stripe_gym.envs.products.task import ProductTask
from stripe_gym.episode import Episode
from stripe_gym.grading.scenarios import Scenario

Options = argparse.Namespace


def size(installation: Installation, options: Options) -> Iterable[str]:
    files = installation.solved
    code = "\n".join(application_code(files).values())
    lines = sum(bool(line.strip()) for line in code.splitlines())
    pages = sum(len(text) for path, text in files.items() if path.startswith("handbook/"))
    print(f"{lines} lines of application code, and {pages} characters of handbook")
    for path in sorted(files, key=lambda each: -len(files[each]))[:5]:
        print(f"{len(files[path])} characters: {path}")
    return ()


def export(installation: Installation, options: Options) -> Iterable[str]:
    for name, text in installation.start.items():
        path = Path(options.words[0], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return ()


def run(installation: Installation, options: Options) -> Iterable[str]:
    with closing(_episode(installation, ChromiumLease())) as episode:
        command = "sh bin/dev up || exit\n" * options.up + options.words[0]
        done = episode.sandbox.shell(command, 300)
        print(done.output.decode(errors="replace"))
        return [f"It ended with {done.status}."] if done.status != 0 else []


def shot(installation: Installation, options: Options) -> Iterable[str]:
    """Words are pairs of a path and a file. `{}` in a path is the command's last line."""
    chromium = ChromiumLease()
    with closing(_episode(installation, chromium)) as episode:
        said = episode.sandbox.shell(f"sh bin/dev up && {options.run}", 300).output.decode()
        for path, file in zip(options.words[::2], options.words[1::2], strict=True):
            url = path.replace("{}", said.strip().splitlines()[-1])
            url = url if "://" in url else f"http://localhost:4242{url}"
            print(episode.browser.navigate(url)[:500])
            Path(file).write_bytes(episode.browser.screenshot())
    chromium.release()
    return ()


def scenarios(installation: Installation, options: Options) -> Iterable[str]:
    every = [*scenarios_of(installation), SWEEP]
    return _must_pass(installation, [e for e in every if _has(e.key, options)], options)


def histories(installation: Installation, options: Options) -> Iterable[str]:
    numbers = range(options.first, options.first + int(options.words[0]))
    return _must_pass(installation, [history(installation, each) for each in numbers], options)


def paper(installation: Installation, options: Options) -> Iterable[str]:
    return checking.problems_on_paper(installation.product)


def faults(installation: Installation, options: Options) -> Iterable[str]:
    chosen = [each for each in installation.possible_faults if _has(each.name, options)]
    if options.together:
        faulty = installation.with_faults(chosen)
        with checking.running(faulty, faulty.start) as g:
            found = g.play(asked_for(faulty))
        ended = [(each, [found[key] for key in each.breaks if key in found]) for each in chosen]
    for fault, outcomes in ended if options.together else checking.alone(installation, chosen):
        print(fault.name, *(f"\n    {each.problem[:200]}" for each in outcomes), flush=True)
        yield from checking.problems_of_fault(fault, outcomes)


def features(installation: Installation, options: Options) -> Iterable[str]:
    lacking = checking.whole(installation.product, options.seed, options.words)
    asked = asked_for(lacking)
    with checking.running(lacking, lacking.start) as g:
        for key, outcome in g.play(asked).items():
            yield from [f"{key} passes without its feature."] * (not outcome.problem)
    # The features' migrations must also run on the database that was in use without them.
    yield from _must_pass(lacking, asked, options)
    company = Installation.draw(lacking.instance, lacking.product, lacking.company.built)
    yield from _must_pass(company, scenarios_of(company), options)


def traffic(installation: Installation, options: Options) -> Iterable[str]:
    return live_checking.problems_of_sound_traffic(installation, *map(int, options.words))


def causes(installation: Installation, options: Options) -> Iterable[str]:
    chosen = [each for each in possible_causes(installation) if _has(each.fault.name, options)]
    return live_checking.problems_of_causes(installation, chosen)


def _must_pass(
    installation: Installation, chosen: Sequence[Scenario[Any]], options: Options
) -> Iterable[str]:
    with checking.running(installation, installation.solved) as g:
        for scenario in chosen:
            began = time.monotonic()
            outcome = g.play([scenario])[scenario.key]
            print(f"{scenario.key} {time.monotonic() - began:.1f}s", end="; ", flush=True)
            if outcome.problem:
                harms = [each.detail for each in outcome.harms]
                yield f"{scenario.key}: {outcome.problem} {harms or ''}{_logs(g, options)}"
            if g.is_given_up:
                return
            g.trial.run("truncate --size 0 var/log/*")


def _logs(g: ProductGrader, options: Options) -> str:
    g.trial.run(f"tail -qn {options.logs} var/log/* /tmp/tmp.* >/tmp/logs")
    return f"\n{(g.trial.read('/tmp/logs') or b'').decode(errors='replace')}".rstrip()


def _episode(installation: Installation, chromium: ChromiumLease) -> Episode:
    return Episode(installation.instance, ProductTask(installation), chromium)


def _has(name: str, options: Options) -> bool:
    return not options.words or any(re.search(word, name) for word in options.words)


def main() -> int:
    commands = (
        size,
        export,
        run,
        shot,
        scenarios,
        histories,
        paper,
        faults,
        features,
        traffic,
        causes,
    )
    by_name = {each.__name__: each for each in commands}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("product", choices=PRODUCTS)
    parser.add_argument("command", choices=by_name)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="of the company")
    parser.add_argument("--without", default="", help="features to leave out, as a,b")
    parser.add_argument("--logs", type=int, default=0, help="lines of each log after a failure")
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--run", default="echo")
    parser.add_argument("--up", action="store_true")
    parser.add_argument("--together", action="store_true")
    options = parser.parse_intermixed_args()
    product = PRODUCTS[options.product]
    kept = product.features.keys() - set(options.without.split(","))
    installation = Installation.draw(checking.whole(product, options.seed).instance, product, kept)
    count = 0
    for problem in by_name[options.command](installation, options):
        print(f"\nPROBLEM {problem}", flush=True)
        count += 1
    print(f"\n{count} problems, with the rules {sorted(installation.company.rules)}")
    return bool(count)


if __name__ == "__main__":
    sys.exit(main())
