// The open episode, alone or beside another on the same task.

const NO_TRAJECTORY = { steps: [], checks: [], harms: [] };

// An episode that was lost before its reset has no instance.
const isSameTask = (one, other) =>
  ["env", "seed", "conditions"].every((name) => one[name] === other[name]) &&
  (!one.instance || !other.instance || one.instance === other.instance);

function heading(episode) {
  const facts = [
    `run ${episode.run}`,
    plural(episode.turns, "turn", "turns"),
    episode.end_reason && `ended: ${episode.end_reason}`,
    episode.claim && `claim: ${episode.claim}`,
    episode.prompt_tokens !== null && `${count(episode.prompt_tokens)} tokens in`,
    episode.cached_tokens && `${count(episode.cached_tokens)} cached`,
    episode.completion_tokens !== null && `${count(episode.completion_tokens)} tokens out`,
    episode.stripe_calls !== null &&
      episode.operations !== null &&
      `${count(episode.stripe_calls)} Stripe calls in ${count(episode.operations)} operations`,
    episode.cost_usd !== null && `$${episode.cost_usd.toFixed(4)}`,
    episode.score !== null && !episode.harmKinds && "not judged for harm",
    episode.harmKinds?.length === 0 && "no harm found",
    episode.earlier.length && `before regrading: ${episode.earlier.map(scoreText).join(", ")}`,
  ].filter(Boolean);
  return element(
    "div",
    `heading ${colour(episode)}`,
    element(
      "div",
      "badges",
      agentName(episode),
      scoreBadge(episode),
      flags(episode),
      isWrongClaim(episode) && element("span", "badge bad", "wrong claim"),
    ),
    element("div", "facts", facts.map((fact) => element("bdi", "", fact))),
    episode.error && element("pre", "error", episode.error),
  );
}

function comparer(episode, beside, go) {
  const others = episodes.filter((other) => other !== episode && isSameTask(episode, other));
  if (!others.length) return null;
  const select = element("select", beside ? "active" : "", new Option("Nothing", ""));
  for (const { agent, run, score, id } of others) {
    select.add(new Option(`${agents[agent]} · run ${run} · ${scoreText(score)}`, id));
  }
  select.value = beside?.id ?? "";
  select.addEventListener("change", () => go({ beside: select.value }));
  return labelled("Compare with", "beside", select);
}

function tabList(open, openTab, go) {
  const names = Object.keys(TABS);
  const failed = open.map((episode) => episode.failed?.length ?? 0);
  const tabs = names.map((name) => {
    const isCounted = name === "Checks" && failed.some(Boolean);
    const title = isCounted ? `Checks (${failed.join(" and ")} failed)` : name;
    const tab = button(() => go({ tab: name }), title);
    return Object.assign(tab, { id: `tab-${name}`, role: "tab", ariaSelected: name === openTab });
  });
  const list = Object.assign(element("div", "tabs", tabs), { role: "tablist" });
  list.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey || event.metaKey) return;
    const tab = tabs.at((tabs.indexOf(event.target) + by) % tabs.length);
    tab.focus();
    tab.click();
  });
  return list;
}

async function showEpisode(episode, beside, tab, link, go) {
  const open = beside ? [episode, beside] : [episode];
  const panel = element("div", `columns ${tab.toLowerCase()}-panel`);
  Object.assign(panel, { id: "panel", role: "tabpanel", ariaBusy: "true" });
  const title = element("a", "", `${episode.env} · seed ${episode.seed}`);
  Object.assign(title, { href: link, title: "The link to this episode" });
  const focused = document.activeElement.id;
  byId("episode").classList.toggle("paired", Boolean(beside));
  byId("episode").replaceChildren(
    element("div", "title", element("h3", "", title), comparer(episode, beside, go)),
    element("div", "columns", open.map(heading)),
    tabList(open, tab, go),
    panel,
  );
  if (focused) byId(focused)?.focus({ preventScroll: true });

  const loaded = await Promise.all(open.map(loadTrajectory));
  if (!panel.isConnected) return; // Another episode was opened meanwhile.
  const rows = TABS[tab](loaded.map((each) => (each.absent ? NO_TRAJECTORY : each)));
  loaded.forEach(({ absent }, side) => {
    if (absent) rows[0][side] = element("p", "absent", absent);
  });
  for (const row of rows) {
    panel.append(...row.map((cell, side) => element("div", `cell ${colour(open[side])}`, cell)));
  }
  panel.ariaBusy = "false";
}
