// Keeps a receipt's status up to date, and loads the page afresh once there is an outcome to show.

import { hasUnsavedText } from "./draft.js";
import * as rejected from "./rejected.js";
import { forget, remember } from "./remembered.js";

const frame = document.querySelector("[data-watch]");
const keep = document.getElementById("keep").dataset;
const { id, path, name, release, at } = keep;
if (path) remember(id, { path, name, release, at: Date.parse(at), token: path.split("/").at(-2) });
if ("forget" in keep) forget(id); // a team's run must not stay open in a browser that signs out

const nextTry = document.getElementById("next-try");
if (nextTry) rejected.keep(JSON.parse(nextTry.textContent));
else if (rejected.recall()?.id === id) rejected.forget(); // a choice on this page has put it right

const copy = document.getElementById("copy");
if (copy) copy.hidden = !navigator.clipboard; // as on a plain-http site
copy?.addEventListener("click", async () => {
  await navigator.clipboard.writeText(location.origin + path);
  copy.textContent = "Copied";
});

async function look() {
  // Another system of the same upload is still being validated.
  if (document.querySelector("[data-awaited]") && !hasUnsavedText()) return setTimeout(() => location.reload(), 1500);
  const shown = frame.firstElementChild;
  const response = await fetch(frame.dataset.watch, { cache: "no-store" });
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").body.firstElementChild;
  if (fresh.dataset.status !== shown.dataset.status && !("moving" in fresh.dataset)) {
    if (!hasUnsavedText()) return location.replace(location.pathname);
    fresh.append(Object.assign(document.createElement("p"), { textContent: "To see the full report, save your changes or reload the page." }));
  } else if (fresh.dataset.status === shown.dataset.status && !("moving" in fresh.dataset || "judging" in fresh.dataset)) {
    return;
  }
  if (fresh.textContent !== shown.textContent) return frame.replaceChildren(fresh);
  // The same words are left in place, so that a screen reader does not repeat them.
  const bar = shown.querySelector("progress");
  if (bar) bar.value = fresh.querySelector("progress").value;
}

async function watch() {
  if (!document.hidden) await look().catch(() => {}); // the portal may be restarting
  setTimeout(watch, "moving" in frame.firstElementChild.dataset ? 700 : 5000);
}

setTimeout(watch, 400);
