// Lists this browser's submissions, each with its status.

import * as remembered from "./remembered.js";
import { statusOf } from "./upload.js";

const list = document.getElementById("own");
const beside = document.getElementById("own-submissions"); // on the form, which has room for a few
const FEW = 3;

export function showOwn() {
  const submissions = remembered.all().slice(0, beside ? FEW : undefined);
  list.replaceChildren(...submissions.map(entry));
  if (beside) beside.hidden = !submissions.length;
  else document.getElementById("no-submissions").hidden = submissions.length > 0;
}

function entry(submission) {
  const item = document.getElementById("own-entry").content.firstElementChild.cloneNode(true);
  Object.assign(item.querySelector("a"), { href: submission.path, textContent: submission.name });
  item.querySelector("small").textContent = `${submission.release}, ${new Date(submission.at).toLocaleString()}`;
  item.querySelector("button").hidden = Boolean(beside);
  item.querySelector("button").addEventListener("click", () => {
    if (!confirm("Forget this receipt here? The run stays, and without its link you cannot change it.")) return;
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
