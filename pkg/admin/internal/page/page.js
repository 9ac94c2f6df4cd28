"use strict";

const POLL_MS = 2000;
const TIMEOUT_MS = 5000;
const MAX_EVENTS = 20;
const MARKS = { ok: "✓", waiting: "…", broken: "✕", idle: "–" };

const byId = (id) => document.getElementById(id);

// el builds every element. Strings become text nodes, so nothing that a driver says is ever parsed.
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function clock(timestamp) {
  const date = new Date(timestamp);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}

function section(title, ...children) {
  return el("section", "", el("h2", "", title), ...children);
}

// A link of the chain is judged as a tone and a few words.

function driverLink({ driver, problems }) {
  const has = (...codes) => problems.some(({ code }) => codes.includes(code));
  if (has("DriverNameInvalid")) return ["broken", "invalid name"];
  if (has("DriverSlow")) return ["broken", "too slow"];
  if (has("DriverSocketMissing", "DriverSocketRefused", "DriverSocketDenied")) return ["broken", "unreachable"];
  if (has("DriverNotReady")) return ["broken", "not ready"];
  if (has("NodeInfoFailed")) return ["broken", "no node info"];
  return driver.ready ? ["ok", "ready"] : ["waiting", "connecting"];
}

function kubeletLink({ state, registered, problems }) {
  const blocked = problems.some(({ code }) => /^(Wrong|SocketPath|RegistryDir|Kubelet)/.test(code));
  if (state === "Rejected") return ["broken", "rejected"];
  if (state === "Stopping") return ["idle", "stopping"];
  if (state === "Standby") return [registered ? "ok" : "waiting", "held by another"];
  // The kubelet says yes to a DRA driver without dialling it.
  if (state === "Registered" && problems.some(({ code }) => code === "WrongEndpointPath")) return ["broken", "wrong endpoint"];
  if (state === "Registered") return ["ok", "registered"];
  if (blocked) return ["broken", "no contact"];
  if (state === "WaitingForDriver") return ["idle", "not published"];
  return ["waiting", state === "Registering" ? "registering" : "waiting"];
}

function chain(status) {
  const party = (name, detail) => el("div", "party", el("b", "", name), el("small", "", detail));
  const link = (side, [tone, words]) => {
    const mark = el("span", "mark", MARKS[tone]);
    mark.ariaHidden = "true";
    return el("div", `link to-${side} ${tone}`, mark, el("span", "verdict", words));
  };
  const { driver, kubelet, attempts } = status;
  return el("div", "card chain",
    party("Driver", driver.vendorVersion ? `version ${driver.vendorVersion}` : status.type),
    link("driver", driverLink(status)),
    party("Sidecar", `${attempts} ${attempts === 1 ? "attempt" : "attempts"}`),
    link("kubelet", kubeletLink(status)),
    party("Kubelet", kubelet.lastContact ? `called at ${clock(kubelet.lastContact)}` : "has not called"));
}

function problemCard({ code, since, message, fix }) {
  // A command follows "run:" and ends at a double space. It is set apart, to be copied.
  const advice = fix.split(/(?<=run:) (.+?)(?: {2}|$)/).map((part, i) => (i % 2 ? el("code", "", part) : part));
  return el("article", "card problem broken",
    el("div", "heading", el("h3", "", code), el("time", "", `since ${clock(since)}`)),
    el("p", "", message),
    el("p", "", el("b", "", "Fix: "), ...advice));
}

function details({ driver, ...status }) {
  const rows = Object.entries({
    "Driver socket": driver.address,
    "Advertised endpoint": status.endpoint,
    "Registration socket": status.socket,
    "Registry directory": !status.socket && status.registryDir,
    "Versions": status.supportedVersions?.join(", "),
    "Node ID": driver.nodeID,
    "Volume limit": driver.maxVolumes,
    "Topology": Object.entries(driver.topology ?? {}).map((pair) => pair.join("=")).join("\n"),
  });
  return el("dl", "card", ...rows.flatMap(([name, value]) => (value ? [el("dt", "", name), el("dd", "", value)] : [])));
}

function registration(status) {
  const { name, type, state, since, ready, problems, kubelet } = status;
  const tone = ready ? "ok" : problems.length > 0 ? "broken" : "waiting";
  return el("div", "registration",
    el("div", "heading",
      el("h1", "", name || "Unnamed driver"),
      el("span", `state ${tone}`, state),
      el("small", "", `${type} · since ${clock(since)}`)),
    chain(status),
    problems.length > 0 && section("Problems", ...problems.map(problemCard)),
    kubelet.lastError && section("The kubelet's words", el("pre", "card", kubelet.lastError)),
    section("Details", details(status)));
}

function showRegistrations(items) {
  byId("registrations").replaceChildren(...items.map((item) => registration({ ...item, problems: item.problems ?? [] })));
  document.title = [...items.map(({ name, state }) => `${state} ${name}`), "registrar"].join(" · ");
}

// foldRetries lists events newest first. Each retry repeats the same two or three, which would crowd out their cause.
function foldRetries(events) {
  const folded = [];
  for (const event of events.toReversed()) {
    const twin = folded.slice(-3).find(({ reason, message }) => reason === event.reason && message === event.message);
    if (twin) twin.count++;
    else folded.push({ ...event, count: 1 });
  }
  return folded;
}

function showEvents(items) {
  const rows = foldRetries(items).slice(0, MAX_EVENTS).map(({ time, reason, message, count }) =>
    el("li", "event",
      el("time", "", clock(time)),
      el("span", "", el("b", "", reason), ` ${message}`, count > 1 && el("small", "", ` (${count} times)`))));
  byId("events").replaceChildren(rows.length > 0 ? section("Recent events", el("ol", "card", ...rows)) : "");
}

// feed returns a function that fetches a resource and shows it. An unchanged
// answer is not drawn again, so that the reader's selection survives.
function feed(resource, show) {
  // The page may be mounted under any prefix, with or without a final slash.
  const url = `${location.origin}${location.pathname.replace(/\/?$/, "/")}api/v1/${resource}`;
  let shown;
  return async () => {
    const response = await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const body = await response.text();
    if (body !== shown) show(JSON.parse(body).items ?? []);
    shown = body;
  };
}

const feeds = [feed("registrations", showRegistrations), feed("events", showEvents)];

async function refresh() {
  const offline = byId("offline");
  try {
    await Promise.all(feeds.map((update) => update()));
    byId("freshness").textContent = `Updated at ${clock(Date.now())}`;
    offline.hidden = true;
  } catch (error) {
    const notice = `The sidecar cannot be reached (${error.message}). Anything below may be out of date. Still trying.`;
    if (offline.textContent !== notice) offline.textContent = notice; // a screen reader would repeat it
    offline.hidden = false;
  }
}

// A hidden tab gets no animation frames, so a forgotten one does not keep the sidecar awake.
async function poll() {
  await refresh();
  setTimeout(() => requestAnimationFrame(poll), POLL_MS);
}

poll();
