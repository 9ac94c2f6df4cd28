"use strict";

const POLL_MS = 2000;
// A background tab still shows its title, so it is updated too, but rarely.
const BACKGROUND_POLL_MS = 30000;
// The sidecar may wait 5 s for a frozen driver before it responds.
const TIMEOUT_MS = 10000;
const RECENT_EVENTS = 12;
const SHORT_TEXT = 140;
const MARKS = { ok: "✓", waiting: "…", broken: "✕", idle: "–" };
// The areas that the link between the sidecar and the kubelet stands for.
const KUBELET_AREAS = ["registry", "endpoint", "plugins", "registration"];
// The page may be mounted under any prefix, with or without a final slash.
const API = `${location.origin}${location.pathname.replace(/\/?$/, "/")}api/v1/`;

// render draws the page from this alone. expanded and copied hold the keys of what the reader has clicked.
// nodeTime is the node's clock at the last update, since the reader's may differ.
const model = { registrations: [], events: [], updated: 0, nodeTime: 0, error: "", expanded: new Set(), copied: "" };

const byId = (id) => document.getElementById(id);

// printable escapes the characters that reorder the text around them, as the status command does.
const printable = (text) => text.replace(/\p{Bidi_Control}/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

// el builds every element. Strings become text nodes, so text from a driver is never parsed.
function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value !== "") element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? printable(child) : child)));
  return element;
}

// patch makes target's children equal to source's. It never moves or replaces a node
// that is still needed, because that would drop the reader's selection and focus.
function patch(target, source) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const remaining = [...target.childNodes];
  for (const wanted of [...source.childNodes]) {
    const index = remaining.findIndex((node) => identity(node) === identity(wanted));
    if (index < 0) {
      target.insertBefore(wanted, remaining[0] ?? null);
      continue;
    }
    remaining.splice(0, index).forEach((node) => node.remove());
    const node = remaining.shift();
    if (node.nodeType === Node.TEXT_NODE) {
      if (node.data !== wanted.data) node.data = wanted.data;
      continue;
    }
    for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
    for (const { name, value } of wanted.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    patch(node, wanted);
  }
  remaining.forEach((node) => node.remove());
}

function clock(timestamp, options) {
  const date = new Date(timestamp);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString([], options) : date.toLocaleString([], options);
}

const clockWithZone = (timestamp) => clock(timestamp, { timeZoneName: "short" });

// age has the two largest units, such as "3h 5m".
function age(timestamp) {
  const seconds = Math.max(0, Math.floor((model.nodeTime - Date.parse(timestamp)) / 1000));
  const units = [["d", seconds / 86400], ["h", (seconds / 3600) % 24], ["m", (seconds / 60) % 60], ["s", seconds % 60]];
  const largest = units.findIndex(([, amount]) => amount >= 1);
  return units.slice(largest).slice(0, 2).map(([unit, amount]) => Math.floor(amount) + unit).join(" ");
}

// instant keeps the fraction of a millisecond, which Date drops. Two changes can be that close.
const instant = (timestamp) => Date.parse(timestamp.replace(/\.\d+/, "")) + 1000 * (timestamp.match(/\.\d+/)?.[0] ?? 0);

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const errorsOf = ({ problems }) => problems.filter(({ severity }) => severity !== "warning");

function section(title, ...children) {
  return el("section", { "data-key": title }, el("h2", "", title), ...children);
}

function toggle(key, show, hide) {
  const expanded = model.expanded.has(key);
  return el("button", { class: "toggle", "data-toggle": key, "aria-expanded": expanded }, expanded ? hide : show);
}

// longText shows the start of a long text, and a button for the rest.
function longText(key, text) {
  const characters = [...text];
  if (characters.length <= SHORT_TEXT * 1.25) return [el("span", "", text)];
  const shown = model.expanded.has(key) ? el("span", "verbatim", text) : el("span", "", `${characters.slice(0, SHORT_TEXT).join("")}…`);
  return [shown, " ", toggle(key, "Show all", "Show less")];
}

// summary is what the badge and the tab's title say. The state alone stays Registered while the driver is down.
function summary(status) {
  const { state, ready, registered, driver, kubelet } = status;
  const errors = errorsOf(status);
  if (model.error) return { tone: "waiting", label: "Sidecar unreachable" };
  if (status.stopping) return { tone: "waiting", label: "Stopping" };
  if (registered && !ready) return { tone: "broken", label: driver.reachable ? "Driver not ready" : "Driver down" };
  if (ready && errors.length > 0) return { tone: "broken", label: `${plural(errors.length, "problem")} (${state})` };
  if (ready) return { tone: "ok", label: state };
  const retrying = state === "Registering" && kubelet.lastError;
  return { tone: errors.length > 0 ? "broken" : "waiting", label: retrying ? "Rejected" : state };
}

// readiness does not claim to know when an outage began: the driver is probed only while something asks.
function readiness({ ready, readySince }) {
  if (model.error) return el("small", "", "Readiness unknown");
  const since = el("span", "since", `${ready ? "Ready since" : "Not ready, first noticed at"} ${clockWithZone(readySince)}`);
  return el("small", "readiness", since, " ", el("span", "age", `(${age(readySince)})`));
}

function whereabouts({ type, pod, nodeName }) {
  return el("p", "whereabouts", pod && el("span", "", `pod ${pod}`), nodeName && el("span", "", `node ${nodeName}`), el("span", "type", type));
}

function standbyNote({ ownerPod, registered }) {
  const owner = ownerPod ? `The sidecar of the pod ${ownerPod}` : "Another process on this node";
  return el("p", { class: "card standby", "data-key": "standby" }, registered
    ? `${owner} has the registration. This sidecar takes over when that one stops.`
    : `${owner} has the registration socket. This sidecar's driver does not count as registered.`);
}

function stoppingNote({ since, until }) {
  return el("p", { class: "card stopping", "data-key": "stopping" },
    `This sidecar was told to stop at ${clock(since)}. It stays for its driver's last unmounts, until ${clock(until)} at the latest.`);
}

// nextAttemptNote is apart from the fix, so that a new time does not drop a selection there.
function nextAttemptNote({ withdrawn, nextAttempt }) {
  return nextAttempt && el("p", { class: "attempt", "data-key": "attempt" }, withdrawn
    ? `The registration socket is withdrawn, so that the kubelet's backoff does not grow. The next attempt comes when the fault ends, or at ${clock(nextAttempt)}.`
    : `The kubelet will try again at about ${clock(nextAttempt)}.`);
}

function lastCall({ lastContact, calledPod }) {
  if (!lastContact) return "has not called";
  return `called ${calledPod ? `the pod ${calledPod} ` : ""}at ${clock(lastContact)}`;
}

// Each link of the chain has a tone and a label.

function driverLink(status) {
  const { reachable, ready } = status.driver;
  if (!errorsOf(status).some(({ area }) => area === "driver")) return ready ? ["ok", "ready"] : ["waiting", "connecting"];
  if (!reachable) return ["broken", "unreachable"];
  return ["broken", ready ? "error" : "not ready"];
}

function kubeletLink(status) {
  const { state, registered, kubelet } = status;
  if (state === "Stopping") return ["idle", "stopping"];
  if (state === "Rejected") return ["broken", "rejected"];
  if (state === "Registering" && kubelet.lastError) return ["broken", "retrying"];
  if (errorsOf(status).some(({ area }) => KUBELET_AREAS.includes(area))) return ["broken", registered ? "error" : "not registered"];
  if (state === "Standby") return [registered ? "ok" : "waiting", "standby"];
  if (state === "Registered") return ["ok", "registered"];
  if (state === "WaitingForDriver") return ["idle", "no socket yet"];
  return ["waiting", state === "Registering" ? "registering" : "waiting"];
}

function chain(status) {
  const component = (name, detail) => el("div", `component ${name.toLowerCase()}`, el("b", "", name), el("small", "", detail));
  const link = (side, [tone, label]) =>
    el("div", `link to-${side} ${tone}`, el("span", { class: "mark", "aria-hidden": true }, MARKS[tone]), el("span", "label", label));
  const { driver, kubelet, attempts } = status;
  return el("div", "card chain",
    component("Driver", driver.vendorVersion ? `version ${driver.vendorVersion}` : status.type),
    link("driver", driverLink(status)),
    component("Sidecar", plural(attempts, "attempt")),
    link("kubelet", kubeletLink(status)),
    component("Kubelet", lastCall(kubelet)));
}

function problemCard({ code, since, message, fix, command, area, severity }, note) {
  const warning = severity === "warning";
  // Only a code of this release has an area, and a section in the guide.
  const title = area ? el("a", { href: `${byId("guide").href}#${code.toLowerCase()}`, rel: "noreferrer" }, code) : code;
  return el("article", { class: `card problem ${warning ? "waiting" : "broken"}`, "data-key": code },
    el("div", "heading", el("h3", "", title), warning && el("small", "", "warning"), el("time", "", `first noticed ${clock(since)}`)),
    el("p", "message", ...longText(code, message)),
    el("p", "fix", el("b", "", "Fix: "), fix),
    command && el("div", "command",
      el("code", "", command),
      el("button", { "data-copy": code, "aria-live": "polite" }, model.copied === code ? "Copied" : "Copy")),
    note);
}

// kubeletError starts closed, because the problem above it already has the cause.
function kubeletError(text) {
  return el("div", { class: "kubelet-error", "data-key": "kubelet" },
    toggle("kubelet", "Show the kubelet's error", "Hide the kubelet's error"),
    model.expanded.has("kubelet") && el("pre", "card", text));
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
    "Startup taints": status.startupTaints?.map(({ key, state }) => `${key}: ${state}`).join("\n"),
  });
  return el("dl", "card", ...rows.map(([name, value]) => value && el("div", { "data-key": name }, el("dt", "", name), el("dd", "", value))));
}

function registration(status) {
  const { name, state, problems, kubelet } = status;
  const { tone, label } = summary(status);
  return el("div", "registration",
    el("div", "heading",
      el("h1", "", name || "Unnamed driver"),
      el("span", `state ${tone}`, label),
      readiness(status)),
    whereabouts(status),
    chain(status),
    status.stopping && stoppingNote(status.stopping),
    state === "Standby" && standbyNote(status),
    problems.length > 0 && section("Problems", ...problems.map((problem, i) => problemCard(problem, i === 0 && nextAttemptNote(kubelet)))),
    kubelet.lastError && kubeletError(kubelet.lastError),
    section("Details", details(status)));
}

// listedAt is the start of a problem, and the latest repeat of anything else. So the newest change of state leads to the present one.
const listedAt = ({ time, lastTime, code }) => (code ? time : lastTime);

function eventRow(event) {
  const { time, lastTime, reason, message, code, count, ongoing } = event;
  const key = `${time} ${reason} ${code ?? message}`;
  const shownAbove = ongoing && model.registrations.some(({ problems }) => problems.some((problem) => problem.code === code));
  const otherEnd = clock(lastTime) !== clock(time) && (code ? `until ${clock(lastTime)}` : `first at ${clock(time)}`);
  const note = [count > 1 && `${count} times`, ongoing ? "ongoing" : otherEnd].filter(Boolean).join(", ");
  return el("li", { class: "event", "data-key": key },
    el("time", "", clock(listedAt(event))),
    el("div", "", el("b", "", reason), " ", ...longText(key, shownAbove ? code : message), note && el("small", "", ` (${note})`)));
}

function eventList() {
  const { events } = model;
  const all = model.expanded.has("history");
  const newestFirst = events.toSorted((a, b) => instant(listedAt(a)) - instant(listedAt(b))).reverse();
  const rows = newestFirst.filter(({ ongoing }, i) => all || ongoing || i < RECENT_EVENTS).map(eventRow);
  const stoodBy = events.some(({ message }) => message.endsWith("-> Standby"));
  return section("History",
    stoodBy && el("p", "history-note", "What the kubelet told another sidecar during standby is in that sidecar's history."),
    el("ol", "card", ...rows),
    events.length > RECENT_EVENTS && toggle("history", `Show all ${events.length} entries`, "Show only recent entries"));
}

function render() {
  const { registrations, events, updated, error } = model;
  patch(document.querySelector("main"), el("main", "", ...registrations.map(registration), events.length > 0 && eventList()));
  const titles = registrations.map((status) => `${summary(status).label} · ${status.name || "Unnamed driver"}`);
  document.title = printable([...titles, "registrar"].join(" · "));
  if (updated || error) patch(byId("freshness"), el("span", "", updated ? `Updated at ${clockWithZone(updated)}` : "No data"));
  const lost = registrations.some(({ stopping }) => stopping) ? "was stopping, and no longer answers" : "cannot be reached";
  patch(byId("offline"), el("p", "", error && `The sidecar ${lost} (${error}). The information below may be out of date. Retrying.`));
  byId("offline").hidden = !error;
}

async function copy(button) {
  const code = button.previousElementSibling;
  const { copy: key } = button.dataset;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // That API needs HTTPS or localhost. If this fails too, the command is at least selected.
    getSelection().selectAllChildren(code);
    if (!document.execCommand("copy")) return;
  }
  model.copied = key;
  render();
  setTimeout(() => {
    model.copied = "";
    render();
  }, POLL_MS);
}

async function fetchItems(resource) {
  const response = await fetch(API + resource, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  model.nodeTime = Date.parse(response.headers.get("Date")) || Date.now();
  return (await response.json()).items;
}

let nextPoll;

async function poll() {
  try {
    [model.registrations, model.events] = await Promise.all([fetchItems("registrations"), fetchItems("events")]);
    model.updated = Date.now();
    model.error = "";
  } catch (error) {
    model.error = error.message;
  }
  clearTimeout(nextPoll);
  nextPoll = setTimeout(poll, document.hidden ? BACKGROUND_POLL_MS : POLL_MS);
  render();
}

document.addEventListener("click", ({ target }) => {
  const { toggle: key, copy: copyKey } = target.dataset;
  if (copyKey) copy(target);
  if (!key) return;
  if (!model.expanded.delete(key)) model.expanded.add(key);
  render();
});
document.addEventListener("visibilitychange", () => document.hidden || poll());
for (const resource of ["registrations", "events"]) byId(`${resource}-json`).href = API + resource;
poll();
