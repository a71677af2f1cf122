// Lists this browser's submissions, each with its status.

import * as remembered from "./remembered.js";
import { statusOf } from "./upload.js";

const list = document.getElementById("own");
const beside = document.getElementById("own-submissions"); // on the form, which has room for a few
const FEW = 3;
const UPLOADED = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

export function showOwn() {
  const inTeamsTable = new Set([...document.querySelectorAll("table a")].map((link) => link.pathname));
  const submissions = remembered.all().filter(({ path }) => !inTeamsTable.has(path)).slice(0, beside ? FEW : undefined);
  list.replaceChildren(...submissions.map(entry));
  if (beside) beside.hidden = !submissions.length;
  else document.getElementById("no-submissions").hidden = submissions.length > 0;
}

function entry(submission) {
  const item = document.getElementById("own-entry").content.firstElementChild.cloneNode(true);
  Object.assign(item.querySelector("a"), { href: submission.path, textContent: submission.name });
  item.querySelector("small").textContent = `${submission.release}, uploaded ${UPLOADED.format(submission.at)} UTC`;
  item.querySelector("button").hidden = Boolean(beside);
  item.querySelector("button").addEventListener("click", () => {
    if (!confirm("Remove this receipt from this browser? The run stays on the site, and you cannot change it without its link.")) return;
    remembered.forget(submission.id);
    showOwn();
  });
  statusOf(list.dataset.api, submission).then((status) => {
    const tag = item.querySelector(".tag");
    tag.textContent = status === "unknown" ? "link no longer works" : status;
    tag.hidden = !status;
  });
  return item;
}

addEventListener("pageshow", showOwn);
