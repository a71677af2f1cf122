// A board works without this. It keeps ticked rows from page to page, and brings the sorted column into view.

const TICKED = `memboard-ticked:${location.pathname}`;
const compare = document.getElementById("compare");
const elsewhere = document.getElementById("ticked-elsewhere");
const boxes = () => [...compare.elements].filter((each) => each.name === "r");

// A ticked row that is not on this page gets a box of its own, so that it can be seen and unticked.
function addBox(id, name) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", name: "r", value: id });
  box.dataset.name = name;
  const label = document.createElement("label");
  label.append(box, ` ${name}`);
  elsewhere.append(label);
  elsewhere.hidden = false;
  return box;
}

function remember() {
  const ticked = boxes().filter((box) => box.checked);
  sessionStorage.setItem(TICKED, JSON.stringify(ticked.map((box) => [box.value, box.dataset.name])));
}

try {
  for (const [id, name] of JSON.parse(sessionStorage.getItem(TICKED)) ?? []) {
    (boxes().find((box) => box.value === id) ?? addBox(id, name)).checked = true;
  }
  document.addEventListener("change", remember);
  compare.addEventListener("submit", () => sessionStorage.removeItem(TICKED));
} catch {} // storage can be switched off

for (const heading of document.querySelectorAll('th.num[aria-sort$="ending"]')) {
  const frame = heading.closest(".scroll");
  frame.scrollLeft = heading.offsetLeft + heading.offsetWidth - frame.clientWidth;
}
